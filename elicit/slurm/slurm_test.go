package slurm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"idio/data/plan"
	"idio/elicit/design"
)

// scripts/slurm-check.sh tests against a real Slurm. Here, commands stand in for its answers.
func fake(t *testing.T, bin, name, body string) {
	if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+body), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestANameReachesTheWorkerAsItIs(t *testing.T) {
	const name = `-a b'"; $(touch x) %s,` + "`touch x`"
	dir := t.TempDir()
	fake(t, dir, "my idio", `printf '%s\n' "$@"`)
	m := plan.Model{Name: name, Slurm: plan.Slurm{GPUs: new(2), Shards: 4, Setup: "cd /"}}
	text := script(filepath.Join(dir, "my idio"), m, []int{0, 3}, []string{"it's"})
	command := exec.Command("bash", "-c", text)
	command.Dir, command.Env = dir, append(os.Environ(), "SLURM_ARRAY_TASK_ID=3")
	out, err := command.CombinedOutput()
	if want := "--batch\nelicit\n.\n--serve\n--model=" + name + "\n--norms=it's\n--shard=3/4\n"; err != nil || string(out) != want {
		t.Errorf("%v: %s", err, out)
	}
	if !strings.Contains(text, "#SBATCH --array=0,3\n#SBATCH --nodes=1\n#SBATCH --gres=gpu:2\n") {
		t.Error(text)
	}
}

func TestSubmitSendsOnlyWhatIsNotQueued(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	m := plan.Model{Name: "m", Thinking: new(false), Slurm: plan.Slurm{GPUs: new(1), Shards: 4}}
	d, err := design.New(&plan.Plan{Dir: t.TempDir(), Norms: []string{"humor_engelthaler"}, Reps: 1}, strings.Split("abcdefghijklmnopqrstuvwxyz", ""))
	if err != nil {
		t.Fatal(err)
	}
	submit := func(id, want string) {
		t.Helper()
		fake(t, bin, "sbatch", "echo '"+id+";cluster'")
		if arrays, err := Submit(t.Context(), d, []plan.Model{m}, nil); err != nil || fmt.Sprint(arrays[0].record.Tasks) != want {
			t.Fatalf("%+v, %v", arrays, err)
		}
	}
	submit("7", "[0 1 2 3]")
	if _, err := Submit(t.Context(), d, []plan.Model{m}, nil); err == nil || !strings.Contains(err.Error(), "squeue is not installed") {
		t.Errorf("without squeue: %v", err)
	}
	fake(t, bin, "squeue", `echo x >>"$PATH/calls"; printf '7|0|RUNNING|None|1:02|n1\n7|1|PENDING|Resources|0:00|\n7|2|FAILED|NonZeroExitCode|0:03|n1\n'`)
	fake(t, bin, "sacct", `printf '7_[3,5%%2]|CANCELLED by 0|0:0|00:00:00\n'`)
	Jobs(t.Context(), d.Dir)
	const want = "[{7_0 m 0/4 RUNNING  n1 1:02} {7_1 m 1/4 PENDING Resources  0:00} {7_2 m 2/4 FAILED NonZeroExitCode n1 0:03} {7_3 m 3/4 CANCELLED by 0  00:00:00}]"
	if got := fmt.Sprint(Jobs(t.Context(), d.Dir).Jobs); got != want {
		t.Errorf("the jobs are %s", got)
	}
	if calls, _ := os.ReadFile(filepath.Join(bin, "calls")); string(calls) != "x\n" {
		t.Errorf("two looks made the calls %q", calls)
	}
	submit("8", "[2 3]")
}

func FuzzSlurmOutput(f *testing.F) {
	f.Add("7|0-9:2|PENDING|Resources|0:00|\n7_[3,5-7%2]|CANCELLED by 0|0:0|00:00:00\n")
	f.Fuzz(func(t *testing.T, out string) {
		for _, jobs := range []map[string]Job{parseQueue(out), parseAccounts(out)} {
			for id, job := range jobs {
				if !strings.Contains(id, "_") || !strings.Contains(out, job.State) {
					t.Errorf("%q: %v", id, job)
				}
			}
		}
	})
}
