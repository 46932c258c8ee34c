package batch

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"idio/batch/report"
	"idio/data/fetch"
	"idio/data/table"
	"idio/elicit/monitor"
)

func (a *app) reportCommand() *cobra.Command {
	o := report.Options{Version: Version}
	command := &cobra.Command{Use: "report [PATH...] --out DIR", Short: "Write every table and figure of the paper, a web page and a methods paragraph",
		RunE: func(command *cobra.Command, paths []string) error {
			if a.flags.out == "" {
				return usagef("report needs --out, the folder to write to")
			}
			source, err := a.source(paths)
			if err = cmp.Or(checkRuns(o.Runs), err); err != nil {
				return err
			}
			s, err := a.open(command.Context(), source)
			if err != nil {
				return err
			}
			bar := a.progress()
			o.Folder, o.Seed, o.Source, o.Inputs, o.Progress = a.flags.out, a.flags.seed, source, a.inputs, bar.update
			o.Rate = monitor.MeasuredRate(paths)
			notices, err := promptly(command.Context(), func() ([]string, error) { return report.Write(command.Context(), s, o) })
			if bar.clear(); err != nil {
				return err
			}
			a.notify(notices...)
			_, err = fmt.Fprintln(a.stdout, filepath.Join(o.Folder, report.Page))
			return err
		}}
	command.Flags().IntVar(&o.Runs, "runs", 100, "the number of simulated studies in a null test")
	command.Flags().BoolVar(&o.Fair, "fair", false, "run the fair null too, which is slower")
	return command
}

func (a *app) fetchCommand() *cobra.Command {
	var host string
	command := &cobra.Command{Use: "fetch [--out DIR]", Short: "Download the paper's vocabulary and human norms", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			var rows []fetch.Outcome
			var failures error
			for _, file := range fetch.Paper {
				outcome, err := file.Get(command.Context(), host, cmp.Or(a.flags.out, "."))
				if err == nil {
					rows = append(rows, outcome)
				} else if failures == nil {
					failures = err
				}
			}
			if len(rows) == 0 {
				return failures
			}
			return errors.Join(failures, a.write(command.Context(), a.stdout, table.Of(rows), ""))
		}}
	command.Flags().StringVar(&host, "mirror", fetch.Host, "download from this `URL`, below which the paths are GitHub's")
	return command
}
