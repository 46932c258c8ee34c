package batch

import "github.com/spf13/cobra"

// collectCommands are the commands that gather ratings.
func (a *app) collectCommands() []*cobra.Command {
	return []*cobra.Command{a.initCommand(), a.elicitCommand(), a.submitCommand(), a.cancelCommand(), a.statusCommand()}
}
