package slurm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"idio/data/plan"
	"idio/data/table"
	"idio/elicit/design"
	"idio/elicit/telemetry"
)

// Array is what submitting does for one model.
type Array struct {
	Model    string `col:"model"`
	Job      string `col:"job"`       // Slurm's id, once sent
	Sent     int    `col:"submitted"` // shards, as are the next two
	Queued   int    `col:"already_queued"`
	Finished int    `col:"finished"`
	Script   string // empty if there is nothing to send

	record record
}

// Prepare writes the scripts for the shards that are unfinished, and neither queued nor running.
func Prepare(ctx context.Context, d *design.Design, models []plan.Model, norms []string) ([]Array, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := d.CheckJournal(models...); err != nil {
		return nil, err
	}
	jobs, err := query(ctx, d.Dir)
	if err != nil {
		return nil, fmt.Errorf("can't tell which shards are queued: %w", err)
	}
	var arrays []Array
	for _, m := range models {
		ledger, err := d.Scan(ctx, m, m.Shards)
		if err != nil {
			return nil, err
		}
		a, slots := Array{Model: m.Name, record: record{Model: m.Name, Shards: m.Shards}}, telemetry.Slots(d.Dir, m.Name)
		for i := range m.Shards {
			shard := design.Shard{I: i, N: m.Shards}
			switch {
			case ledger.Left(shard, norms) == 0:
				a.Finished++
			case slices.ContainsFunc(jobs, func(j Job) bool { return j.Active() && j.Model == m.Name && j.Shard.Overlaps(shard) }),
				slices.ContainsFunc(slots, func(s telemetry.Slot) bool { return s.Shard.Overlaps(shard) && runsOutside(s) }):
				a.Queued++
			default:
				a.Sent, a.record.Tasks = a.Sent+1, append(a.record.Tasks, i)
			}
		}
		if a.Sent > 0 {
			a.Script = script(program, m, a.record.Tasks, norms)
		}
		arrays = append(arrays, a)
	}
	return arrays, nil
}

// runsOutside reports whether a slot has a living worker that is no job of Slurm's.
func runsOutside(s telemetry.Slot) bool {
	h, written, err := s.Read()
	return err == nil && h.Job == "" && s.Alive(h, time.Since(written))
}

var jobID = regexp.MustCompile(`(?m)^(\d+)(;.*)?$`)

// Submit prepares and sends the arrays. With an error, it returns those that were sent before it.
func Submit(ctx context.Context, d *design.Design, models []plan.Model, norms []string) ([]Array, error) {
	unlock, err := telemetry.LockStudy(ctx, d.Dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	arrays, err := Prepare(ctx, d, models, norms)
	defer forget(d.Dir)
	for i := range arrays {
		if err := arrays[i].send(ctx, d.Dir); err != nil {
			return arrays[:i], fmt.Errorf("%s: %w", arrays[i].Model, err)
		}
	}
	return arrays, err
}

func (a *Array) send(ctx context.Context, study string) error {
	if a.Script == "" || ctx.Err() != nil {
		return ctx.Err()
	}
	for _, dir := range []string{LogDir, jobsDir} {
		if err := os.MkdirAll(filepath.Join(study, dir), 0o777); err != nil {
			return err
		}
	}
	// Slurm reads the log's whole path as a pattern, in which a backslash has no escape.
	folder, err := filepath.Abs(study)
	if err != nil || strings.Contains(folder, `\`) {
		return cmp.Or(err, fmt.Errorf("rename %s: Slurm can't write logs below a backslash", folder))
	}
	output := "--output=" + filepath.Join(strings.ReplaceAll(folder, "%", "%%"), logPattern)
	// Not to be interrupted: a job that Slurm has taken must get its record.
	out, err := run(context.WithoutCancel(ctx), study, a.Script, "sbatch", "--parsable", output)
	if err != nil {
		return err
	}
	match := jobID.FindStringSubmatch(out)
	if match == nil {
		return fmt.Errorf("sbatch gave no job id: %q", out)
	}
	a.Job, a.record.Time = match[1], time.Now()
	a.record.ID, _ = strconv.Atoi(a.Job) // the pattern admits only digits
	return table.WriteFile(filepath.Join(study, jobsDir, a.Job+".json"), func(w io.Writer) error { return json.NewEncoder(w).Encode(a.record) })
}

// Cancel cancels the active tasks that are chosen, and returns them. Their workers save what they have.
func Cancel(ctx context.Context, study string, chosen func(Job) bool) ([]Job, error) {
	jobs, err := query(ctx, study)
	if jobs = slices.DeleteFunc(jobs, func(j Job) bool { return !j.Active() || !chosen(j) }); err != nil || len(jobs) == 0 {
		return nil, err
	}
	var ids []string
	for _, j := range jobs {
		ids = append(ids, j.ID)
	}
	defer forget(study)
	if _, err := run(ctx, "", "", "scancel", ids...); err != nil {
		return nil, fmt.Errorf("can't cancel %s: %w", strings.Join(ids, " "), err)
	}
	return jobs, nil
}

// forget drops the cached report, which a change to the queue has made untrue.
func forget(study string) { _ = os.Remove(cachePath(study)) }
