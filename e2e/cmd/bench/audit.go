package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
)

// The benchmark and kube-controller-manager act as admin, so every other user's request is the operator's.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: None, users: [admin, "system:apiserver"]}
  - {level: None, resources: [{group: authorization.k8s.io}]} # questions, though their verb is create
  - {level: Metadata, verbs: [create, update, patch, delete, deletecollection]}
`

// kubeWrites counts requests, refused ones too.
type kubeWrites struct {
	// writes leaves out Events. objectWrites is the part that went to the queues and ConfigMaps.
	writes, objectWrites, events int
}

// auditLog follows the API server's log of the operator's writes.
type auditLog struct {
	path   string
	offset int64
	total  kubeWrites
	// kinds counts by verb, resource and result, to explain a total.
	kinds map[string]int
}

func newAuditLog(dir string) (log *auditLog, apiServerFlags []string, err error) {
	policy := filepath.Join(dir, "policy.yaml")
	file := filepath.Join(dir, "audit.log")
	// The size, in megabytes, keeps the file from being rotated.
	flags := []string{"--audit-policy-file=" + policy, "--audit-log-path=" + file, "--audit-log-maxsize=100000"}
	return &auditLog{path: file, kinds: map[string]int{}}, flags,
		errors.Join(os.WriteFile(policy, []byte(auditPolicy), 0o600), os.WriteFile(file, nil, 0o600))
}

// read returns the totals so far.
func (a *auditLog) read() (kubeWrites, error) {
	file, err := os.Open(a.path)
	if err != nil {
		return a.total, err
	}
	defer func() { _ = file.Close() }()
	if _, err := file.Seek(a.offset, io.SeekStart); err != nil {
		return a.total, err
	}
	text, err := io.ReadAll(file)
	if err != nil {
		return a.total, err
	}
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		var entry struct {
			Verb           string
			ObjectRef      struct{ Resource, Subresource, Namespace string }
			ResponseStatus struct{ Code int }
		}
		if err := json.Unmarshal(line, &entry); err != nil {
			return a.total, fmt.Errorf("reading the audit log: %w", err)
		}
		a.offset += int64(len(line))
		a.kinds[fmt.Sprint(entry.Verb, " ", path.Join(entry.ObjectRef.Resource, entry.ObjectRef.Subresource), " ", entry.ResponseStatus.Code)]++
		if entry.ObjectRef.Resource == "events" {
			a.total.events++
			continue
		}
		if a.total.writes++; entry.ObjectRef.Namespace == namespace {
			a.total.objectWrites++
		}
	}
	return a.total, nil
}
