// Package quiet keeps Bubble Tea from asking the terminal for its colours while the program
// starts, which stalls for five seconds, even under --batch, where nothing answers.
//
// It hides TERM during initialisation. That works because Go initialises ready packages in
// the order of their import paths, and this one needs only syscall: keep it so.
package quiet

import "syscall"

var term, hadTerm = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore puts TERM back. It must be the first call in main.
func Restore() {
	if hadTerm {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
