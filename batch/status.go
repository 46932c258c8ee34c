package batch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"idio/elicit/monitor"
)

func (a *app) statusCommand() *cobra.Command {
	var by, words string
	var watch bool
	var interval time.Duration
	command := &cobra.Command{
		Use:   "status STUDY",
		Short: "Show how collection is going, in a study or a folder of the authors' raw files",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if interval <= 0 {
				return usagef("--interval is a time above 0, such as 10s")
			}
			if a.interactive(command) {
				return a.openWorkbench(command, args)
			}
			m, err := monitor.Open(args[0])
			if err != nil {
				return err
			}
			defer m.Close()
			m.Words, m.Models = words, a.flags.models
			if !watch {
				interval = 0
			}
			return a.showStatus(command.Context(), m, by, interval)
		},
	}
	flags := command.Flags()
	choose(command, flags, &by, "by", "what a row stands for", "model", "norm", "worker", "job", "gpu", "failure")
	flags.BoolVar(&watch, "watch", false, "print again and again, until all is finished or Ctrl-C")
	flags.DurationVar(&interval, "interval", 2*time.Second, "the time between two prints of --watch")
	flags.StringVar(&words, "words", "", "the word list behind the authors' files, for totals and ETAs")
	return command
}

// showStatus prints a snapshot, and with an interval goes on until the study is finished.
func (a *app) showStatus(ctx context.Context, m *monitor.Monitor, by string, interval time.Duration) error {
	for {
		s, err := m.Poll(ctx)
		if err != nil {
			return err
		}
		t := s.Table(by)
		t.Notices = statusNotices(s, by)
		if err := a.emit(ctx, t); err != nil || interval == 0 || s.All.State == monitor.Finished {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
	}
}

// notifyUnfinished says how complete the ratings are, for paths that are studies still being collected.
func (a *app) notifyUnfinished(ctx context.Context, paths []string) {
	for _, path := range paths {
		if p := monitor.Completeness(ctx, path, a.flags.models, a.flags.norms); p.Done < p.Total {
			a.notify(fmt.Sprintf("%s is unfinished: %s of %s repetitions are in (%.1f%%)",
				path, humanize.Comma(int64(p.Done)), humanize.Comma(int64(p.Total)), float64(1000*p.Done/p.Total)/10))
		}
	}
}

func statusNotices(s *monitor.Snapshot, by string) []string {
	notices := slices.Clone(s.Notices)
	if s.Simulated {
		notices = append(notices, "this study is simulated")
	}
	for _, alert := range s.Alerts {
		notices = append(notices, fmt.Sprintf("%s: %s: %s", strings.ToUpper(string(alert.Kind)), alert.Model, alert.Text))
	}
	jobs := map[string]int{}
	for _, job := range s.Jobs {
		jobs[strings.TrimSuffix(fmt.Sprintf("%s (%s)", job.State, job.Reason), " ()")]++
	}
	var counts []string
	for _, state := range slices.Sorted(maps.Keys(jobs)) {
		counts = append(counts, fmt.Sprint(jobs[state], " ", state))
	}
	if age := monitor.Span(max(0, time.Since(s.JobsTime).Seconds())); len(counts) > 0 && by == "job" {
		notices = append(notices, "as of "+age+" ago")
	} else if len(counts) > 0 {
		notices = append(notices, "jobs, as of "+age+" ago: "+strings.Join(counts, ", "))
	}
	return notices
}
