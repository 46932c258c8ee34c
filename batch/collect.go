package batch

import "github.com/spf13/cobra"

// collectCommands are the commands that gather ratings.
func (a *app) collectCommands() []*cobra.Command { return nil }
