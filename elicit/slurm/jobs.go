package slurm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"idio/elicit/design"
	"idio/elicit/telemetry"
)

// Pause is the least time between two questions to Slurm about one study.
const Pause = 30 * time.Second

const (
	jobsDir        = "jobs"
	commandTimeout = time.Minute
	unknown        = "UNKNOWN" // Slurm can't be asked
	gone           = "GONE"    // Slurm has forgotten the task
	ended          = "ENDED"   // its worker has, since Slurm was asked
)

// Job is one task of a job array.
type Job struct {
	ID      string `col:"job"` // such as "71_3"
	Model   string `col:"model"`
	Shard   design.Shard
	State   string `col:"state"`  // Slurm's, or UNKNOWN, GONE or ENDED
	Reason  string `col:"reason"` // why it waits, or how it ended
	Node    string `col:"node"`
	Elapsed string `col:"elapsed"`
}

var failures = []string{"FAILED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE", "PREEMPTED"}

// Failed reports whether the task ended, other than by finishing or on request.
func (j Job) Failed() bool { return slices.Contains(failures, j.State) }

// Active reports whether the task is queued or running.
func (j Job) Active() bool {
	return !j.Failed() && !slices.Contains([]string{"COMPLETED", "CANCELLED", gone, ended, unknown}, j.State)
}

// Update corrects a report of Slurm's by a heartbeat that the task's worker has written since.
func (j *Job) Update(h *telemetry.Heartbeat) {
	switch {
	case !h.State.Ended() && (j.State == "PENDING" || j.State == unknown):
		j.State, j.Reason, j.Node, j.Elapsed = "RUNNING", "", h.Host, ""
	case h.State.Ended() && j.Active():
		j.State, j.Reason = ended, "worker "+string(h.State)
	}
}

// record is what a study keeps of a submitted array, as jobs/ID.json.
type record struct {
	ID     int
	Model  string
	Shards int
	Tasks  []int
	Time   time.Time
}

// submitted lists every task that was sent, oldest first.
func submitted(study string) (jobs []Job) {
	var records []record
	entries, _ := os.ReadDir(filepath.Join(study, jobsDir)) // no folder, no jobs
	for _, entry := range entries {
		var r record
		if text, err := os.ReadFile(filepath.Join(study, jobsDir, entry.Name())); err == nil && json.Unmarshal(text, &r) == nil && r.Shards > 0 {
			records = append(records, r)
		}
	}
	slices.SortFunc(records, func(a, b record) int { return cmp.Or(a.Time.Compare(b.Time), a.ID-b.ID) })
	for _, r := range records {
		for _, task := range r.Tasks {
			jobs = append(jobs, Job{ID: fmt.Sprintf("%d_%d", r.ID, task), Model: r.Model, Shard: design.Shard{I: task, N: r.Shards}, State: unknown})
		}
	}
	return jobs
}

// run runs one of Slurm's commands, without the variables that would change its output or scope.
func run(ctx context.Context, dir, input, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, name, args...)
	var problem bytes.Buffer
	command.Dir, command.Stdin, command.Stderr, command.WaitDelay = dir, strings.NewReader(input), &problem, time.Second
	command.Env = slices.DeleteFunc(command.Environ(), func(variable string) bool {
		return name != "sbatch" && strings.HasPrefix(variable, strings.ToUpper(name)+"_")
	})
	out, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%s is not installed here; use a host of the cluster", name)
	} else if err != nil {
		return "", fmt.Errorf("%s: %s", name, cmp.Or(strings.Join(strings.Fields(problem.String()), " "), err.Error()))
	}
	return string(out), nil
}

// query asks Slurm now. It leaves out tasks that have ended and whose shard was submitted again.
// Without squeue the states are UNKNOWN, and the error says why.
func query(ctx context.Context, study string) ([]Job, error) {
	jobs := submitted(study)
	if len(jobs) == 0 {
		return nil, nil
	}
	names := map[string]bool{}
	for _, j := range jobs {
		names[jobName(j.Model)] = true
	}
	// By name, since squeue fails on the id of a job that it has forgotten.
	out, err := run(ctx, "", "", "squeue", "--noheader", "--array", "--all", "--states=all", "--format=%F|%K|%T|%r|%M|%N",
		"--name="+strings.Join(slices.Sorted(maps.Keys(names)), ","))
	queue := parseQueue(out)
	var current []Job
	for i, j := range jobs {
		if state, ok := queue[j.ID]; ok {
			j.State, j.Reason, j.Elapsed, j.Node = state.State, state.Reason, state.Elapsed, state.Node
		} else if err == nil {
			j.State = gone
		}
		if j.Active() || !slices.ContainsFunc(jobs[i+1:], func(later Job) bool { return later.Model == j.Model && later.Shard.Overlaps(j.Shard) }) {
			current = append(current, j)
		}
	}
	recall(ctx, current)
	return current, err
}

// recall looks up forgotten tasks in Slurm's accounts, if it keeps any.
func recall(ctx context.Context, jobs []Job) {
	var ids []string
	for _, j := range jobs {
		if array, _, _ := strings.Cut(j.ID, "_"); j.State == gone && !slices.Contains(ids, array) {
			ids = append(ids, array)
		}
	}
	if len(ids) == 0 {
		return
	}
	out, _ := run(ctx, "", "", "sacct", "-nPX", "-j", strings.Join(ids, ","), "-o", "JobID,State,ExitCode,Elapsed")
	accounts := parseAccounts(out)
	for i, j := range jobs {
		// The accounts lag, and a task that has left the queue is not active whatever they say.
		if state, ok := accounts[j.ID]; ok && j.State == gone && !state.Active() {
			jobs[i].State, jobs[i].Reason, jobs[i].Elapsed = state.State, state.Reason, state.Elapsed
		}
	}
}

func parseQueue(out string) map[string]Job {
	jobs := map[string]Job{}
	for line := range strings.Lines(out) {
		if f := strings.Split(strings.TrimSpace(line), "|"); len(f) == 6 {
			for _, task := range parseTasks(f[1]) {
				jobs[f[0]+"_"+task] = Job{State: f[2], Reason: strings.TrimPrefix(f[3], "None"), Elapsed: f[4], Node: f[5]}
			}
		}
	}
	return jobs
}

func parseAccounts(out string) map[string]Job {
	jobs := map[string]Job{}
	for line := range strings.Lines(out) {
		f := strings.Split(strings.TrimSpace(line), "|")
		if len(f) != 4 {
			continue
		}
		array, tasks, _ := strings.Cut(f[0], "_")
		state, reason, _ := strings.Cut(f[1], " ") // "CANCELLED by 0"
		if reason == "" && f[2] != "0:0" {
			reason = "exit " + f[2]
		}
		for _, task := range parseTasks(tasks) {
			jobs[array+"_"+task] = Job{State: state, Reason: reason, Elapsed: f[3]}
		}
	}
	return jobs
}

// parseTasks expands a task or a list of them, such as "[3,5-7%2]".
func parseTasks(list string) (tasks []string) {
	list, _, _ = strings.Cut(strings.Trim(list, "[]"), "%")
	for item := range strings.SplitSeq(list, ",") {
		span, stride, _ := strings.Cut(item, ":")
		from, to, _ := strings.Cut(span, "-")
		first, errFirst := strconv.ParseUint(from, 10, 16)
		last, errLast := strconv.ParseUint(cmp.Or(to, from), 10, 16)
		step, _ := strconv.ParseUint(stride, 10, 16)
		for task := first; errFirst == nil && errLast == nil && task <= last && len(tasks) < 1<<16; task += max(step, 1) {
			tasks = append(tasks, strconv.FormatUint(task, 10))
		}
	}
	return tasks
}

// Report is what Slurm said of a study's jobs.
type Report struct {
	Jobs    []Job
	Time    time.Time
	Problem string // why Slurm could not be asked
}

// Jobs reports on a study's jobs. An answer is kept in the user's cache for the Pause, so that
// running status in a loop puts no load on the scheduler.
func Jobs(ctx context.Context, study string) Report {
	var r Report
	if _, err := os.Stat(filepath.Join(study, jobsDir)); err != nil {
		return r
	}
	cache := cachePath(study)
	if text, err := os.ReadFile(cache); err == nil && json.Unmarshal(text, &r) == nil && time.Since(r.Time).Abs() < Pause {
		return r
	}
	jobs, err := query(ctx, study)
	if r = (Report{Jobs: jobs, Time: time.Now()}); err != nil {
		r.Problem = err.Error()
	}
	if text, err := json.Marshal(r); err == nil && ctx.Err() == nil && cache != "" && os.MkdirAll(filepath.Dir(cache), 0o700) == nil {
		_ = os.WriteFile(cache, text, 0o600) // a torn one is not JSON, and so is asked again
	}
	return r
}

func cachePath(study string) string {
	root, err := os.UserCacheDir()
	path, pathErr := filepath.Abs(study)
	if err != nil || pathErr != nil {
		return ""
	}
	return filepath.Join(root, "idio", "slurm", fmt.Sprintf("%016x", xxh3.HashString(path)))
}
