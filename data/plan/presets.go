package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Preset is one of the paper's models (S1), under the authors' name for it.
type Preset struct {
	Name, ID string
	GPUs     int // H200s that its weights need
}

// Presets are the paper's ten models.
var Presets = []Preset{
	{"qwen32b", "Qwen/Qwen3-32B", 1},
	{"qwen3_235b_it", "Qwen/Qwen3-235B-A22B-Instruct-2507", 4},
	{"mistral24b", "mistralai/Mistral-Small-24B-Instruct-2501", 1},
	{"gemma27b", "google/gemma-3-27b-it", 1},
	{"gptoss_20b", "openai/gpt-oss-20b", 1},
	{"gptoss_120b", "openai/gpt-oss-120b", 1},
	{"olmo3_32b_it", "allenai/Olmo-3.1-32B-Instruct", 1},
	{"falcon_h1_34b_it", "tiiuae/Falcon-H1-34B-Instruct", 1},
	{"granite_4_small", "ibm-granite/granite-4.0-h-small", 1},
	{"phi_4", "microsoft/phi-4", 1},
}

// defaultServe is vLLM as the paper set it up (S4.1), with room for a thinking model's 4,096
// tokens after the prompt. gpt-oss would otherwise find the day's date in its prompt.
func defaultServe(thinking bool) string {
	const serve = `vllm serve "$MODEL" --host 127.0.0.1 --port "$PORT" --tensor-parallel-size "$GPUS" ` +
		`--gpu-memory-utilization 0.90 --generation-config vllm --max-model-len `
	if thinking {
		return "VLLM_SYSTEM_START_DATE=2026-01-01 " + serve + "8192"
	}
	return serve + "4096"
}

// Family reports whether the model's id marks it as one of a family, such as "qwen".
func (m Model) Family(name string) bool { return strings.Contains(strings.ToLower(m.ID), name) }

func (m *Model) fillDefaults(study Slurm) {
	preset := Preset{ID: m.Name, GPUs: 1}
	if i := slices.IndexFunc(Presets, func(p Preset) bool { return p.Name == m.Name || p.ID == cmp.Or(m.ID, m.Name) }); i >= 0 {
		preset.GPUs = Presets[i].GPUs
		preset.ID = Presets[i].ID
	}
	m.ID = cmp.Or(m.ID, preset.ID)
	m.Name = cmp.Or(m.Name, m.ID)
	if m.Family("gpt-oss") || m.Family("gptoss") {
		m.Effort = cmp.Or(m.Effort, "low")
	}
	m.Thinking = cmp.Or(m.Thinking, new(m.Effort != "" && m.Effort != "none"))
	if *m.Thinking {
		m.MaxTokens = cmp.Or(m.MaxTokens, 4096)
	}
	m.MaxTokens = cmp.Or(m.MaxTokens, 256)
	m.Concurrency = cmp.Or(m.Concurrency, 512)
	m.Timeout, m.Patience = cmp.Or(m.Timeout, 10*time.Minute), cmp.Or(m.Patience, time.Minute)

	m.Serve = cmp.Or(m.Serve, study.Serve, defaultServe(*m.Thinking))
	m.Startup = cmp.Or(m.Startup, study.Startup, time.Hour)
	m.Partition, m.Account = cmp.Or(m.Partition, study.Partition), cmp.Or(m.Account, study.Account)
	m.Time, m.Memory = cmp.Or(m.Time, study.Time), cmp.Or(m.Memory, study.Memory)
	m.GPUs = cmp.Or(m.GPUs, study.GPUs, &preset.GPUs)
	m.CPUs, m.Shards = cmp.Or(m.CPUs, study.CPUs), cmp.Or(m.Shards, study.Shards, 1)
	m.Options = slices.Concat(study.Options, m.Options)
	m.Setup = strings.TrimSpace(study.Setup + "\n" + m.Setup)
}
