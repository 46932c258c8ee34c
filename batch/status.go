package batch

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"idio/data/table"
	"idio/elicit/monitor"
)

// statusTables are the facts of the Monitor, by what a row stands for.
var statusTables = map[string]func(*monitor.Snapshot) table.Table{
	"model":   statusByModel,
	"norm":    statusByNorm,
	"worker":  func(s *monitor.Snapshot) table.Table { return table.Of(s.Workers) },
	"job":     func(s *monitor.Snapshot) table.Table { return table.Of(s.Jobs) },
	"gpu":     func(s *monitor.Snapshot) table.Table { return table.Of(s.GPUs) },
	"failure": func(s *monitor.Snapshot) table.Table { return table.Of(s.Failures) },
}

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
		t := statusTables[by](s)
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

// progressColumns are floats because a total may be unknown.
type progressColumns struct {
	Done  int     `col:"done"`
	Total float64 `col:"total"`
	Share float64 `col:"share_done,share"`
}

func progressOf(p monitor.Progress) progressColumns {
	if p.Total == 0 {
		return progressColumns{p.Done, math.NaN(), p.Fraction()}
	}
	return progressColumns{p.Done, float64(p.Total), p.Fraction()}
}

// wholeTotals has the total written as the count that it is.
func wholeTotals(t table.Table) table.Table {
	t.Columns = slices.Clone(t.Columns)
	t.Columns[slices.IndexFunc(t.Columns, func(c table.Column) bool { return c.Name == "total" })].Kind = table.Count
	return t
}

func statusByModel(s *monitor.Snapshot) table.Table {
	type row struct {
		Name string `col:"model"`
		progressColumns
		monitor.Pace
		Left  string        `col:"eta"`
		State monitor.State `col:"state"`
	}
	var rows []row
	for _, m := range s.Models {
		rows = append(rows, row{m.Name, progressOf(m.Progress), m.Pace, monitor.Span(m.ETA), m.State})
	}
	return wholeTotals(table.Of(rows))
}

func statusByNorm(s *monitor.Snapshot) table.Table {
	type row struct {
		Model string `col:"model"`
		Norm  string `col:"norm"`
		progressColumns
	}
	var rows []row
	for _, m := range s.Models {
		for i, p := range m.ByNorm {
			rows = append(rows, row{m.Name, s.Norms[i], progressOf(p)})
		}
	}
	return wholeTotals(table.Of(rows))
}
