//go:build !linux

package harness

import "syscall"

// dieWithParent has no equivalent here. The child stays in the parent's process group, so Ctrl-C reaches it.
func dieWithParent() *syscall.SysProcAttr { return nil }

// frozen has no way to look here, and takes SIGSTOP to act at once.
func frozen(int) bool { return true }
