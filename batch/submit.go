package batch

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"idio/data/table"
	"idio/elicit/design"
	"idio/elicit/monitor"
	"idio/elicit/slurm"
)

func (a *app) submitCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:   "submit STUDY",
		Short: "Collect on a Slurm cluster: queue what is unfinished and not yet queued",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			d, err := design.Load(args[0])
			if err != nil {
				return err
			}
			models, err := d.Select(a.flags.models)
			if err != nil {
				return err
			}
			only := d.NormIDs(a.flags.norms)
			for _, id := range only {
				if !slices.ContainsFunc(d.Questions, func(q design.Question) bool { return q.Among([]string{id}) }) {
					return usagef("%s has no norm %q; add it to its norms", d.Path(), id)
				}
			}
			if !dryRun {
				arrays, err := slurm.Submit(command.Context(), d, models, only)
				if len(arrays) == 0 {
					return err
				}
				return errors.Join(a.emit(command.Context(), table.Of(arrays)), err)
			}
			arrays, err := slurm.Prepare(command.Context(), d, models, only)
			for _, array := range arrays {
				if array.Script == "" {
					a.notify(array.Model + ": every shard is finished or under way")
				} else if _, err := fmt.Fprintln(a.stdout, array.Script); err != nil {
					return err
				}
			}
			return err
		},
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "print the batch scripts, and submit nothing")
	return command
}

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel STUDY",
		Short: "Cancel a study's Slurm jobs and stop its other workers, keeping every reply",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			m, err := monitor.Open(args[0])
			if err != nil {
				return err
			}
			defer m.Close()
			note, err := m.Stop(command.Context(), a.flags.models...)
			if note != "" {
				a.notify(note)
			}
			return err
		},
	}
}
