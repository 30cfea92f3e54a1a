// Package stored holds the formats that outlive a release: names, tags, the record, digests and a Blueprint's revisions.
//
// Stacks and clusters already hold what these functions wrote. A changed result makes Cairn update a stack, or lose it.
// So a format here may gain a part, and nothing in it may change. The tests pin each one to what the first release wrote.
package stored
