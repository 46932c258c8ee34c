// Package slurm runs a study as Slurm job arrays, one for each model with a task for each shard,
// and asks Slurm how they are doing.
package slurm

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"idio/data/journal"
	"idio/data/plan"
)

// LogDir is the folder of a study that holds the output of its jobs.
const LogDir = "logs"

const logPattern = LogDir + "/%x-%A_%a.log"

// body runs idio in the background, since bash runs no trap while a command is in the foreground.
const body = `started=$(date +%%s)
%s --batch elicit . --serve --model=%s%s --shard="$SLURM_ARRAY_TASK_ID/%d" &
worker=$!

stop() { kill -TERM "$worker" 2>/dev/null; wait "$worker"; }

# A task that gets nothing done within its time limit must not come back for ever.
requeue() {
  stop && exit
  written=$(find %s -name "*_${SLURM_ARRAY_TASK_ID}of%[4]d_*" -newermt "@$started" 2>/dev/null)
  if [ -n "$written" ] || [ "${SLURM_RESTART_COUNT:-0}" -lt 2 ]; then
    scontrol requeue "$SLURM_JOB_ID"
  else
    echo "idio: the time limit is too short for this model to load and answer; raise time in study.toml" >&2
  fi
  exit 1
}

trap requeue USR1
trap 'stop; exit' TERM
wait "$worker"
`

func jobName(model string) string { return "idio-" + journal.FileName(model) }

// script is the batch script of some of a model's shards. It runs in the study's folder.
func script(program string, m plan.Model, tasks []int, norms []string) string {
	var text strings.Builder
	text.WriteString("#!/bin/bash\n")
	option := func(name, value string) {
		if value != "" && value != "0" && value != "gpu:0" {
			fmt.Fprintf(&text, "#SBATCH --%s=%s\n", name, value)
		}
	}
	option("job-name", jobName(m.Name))
	fmt.Fprintf(&text, "#SBATCH --array=%s\n", strings.ReplaceAll(strings.Trim(fmt.Sprint(tasks), "[]"), " ", ","))
	option("partition", m.Partition)
	option("account", m.Account)
	option("time", m.Time)
	option("nodes", "1")
	option("gres", "gpu:"+strconv.Itoa(*m.GPUs))
	option("cpus-per-task", strconv.Itoa(m.CPUs))
	option("mem", m.Memory)
	option("output", logPattern)
	option("open-mode", "append")
	option("signal", "B:USR1@60")
	text.WriteString("#SBATCH --requeue\n")
	for _, extra := range m.Options {
		fmt.Fprintf(&text, "#SBATCH \"%s\"\n", strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(extra))
	}
	if m.Setup != "" {
		fmt.Fprintf(&text, "\nstudy=$PWD\nset -e\n%s\nset +e\ncd \"$study\" || exit\n", m.Setup)
	}
	only := ""
	if len(norms) > 0 {
		only = " --norms=" + shellescape.Quote(strings.Join(norms, ","))
	}
	fmt.Fprintf(&text, "\n"+body, shellescape.Quote(program), shellescape.Quote(m.Name), only, m.Shards,
		shellescape.Quote(filepath.Join(journal.Dir, journal.FileName(m.Name))))
	return text.String()
}
