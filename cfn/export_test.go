package cfn

// Kept counts the identities, and the AWS accounts and regions, that the pool has in memory.
func (p *Pool) Kept() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.identities) + len(p.shared)
}
