package telemetry

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// GPU is one reading of a GPU.
type GPU struct {
	Host  string `col:"host"`
	Index string `col:"gpu"`
	UUID  string `col:"uuid,detail"`
	Name  string `col:"name"`

	Use         Value `col:"use,share"` // share of the time that it is busy
	MemoryUsed  Value `col:"memory_used_mib"`
	MemoryTotal Value `col:"memory_total_mib"`
	Power       Value `col:"power_w"`
	PowerLimit  Value `col:"power_limit_w,detail"`
	Temperature Value `col:"temperature_c"`
}

// ReadGPUs asks nvidia-smi about the GPUs that this process may use. Without it there are none.
func ReadGPUs(ctx context.Context) []GPU {
	visible, restricted := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	if visible == "" && (restricted || os.Getenv("SLURM_JOB_ID") != "") {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "nvidia-smi", "--format=csv,noheader,nounits",
		"--query-gpu=index,uuid,name,utilization.gpu,memory.used,memory.total,power.draw,power.limit,temperature.gpu")
	command.WaitDelay = 100 * time.Millisecond
	out, _ := command.Output() // one faulty GPU fails the command, and the others are still listed
	return parseGPUs(string(out), hostname(), visible)
}

func parseGPUs(out, host, visible string) (gpus []GPU) {
	for line := range strings.Lines(out) {
		cells := strings.Split(strings.TrimSpace(line), ", ")
		n := len(cells)
		if n < 9 {
			continue
		}
		cell := func(fromEnd int) Value { return parseValue(cells[n-fromEnd]) }
		gpu := GPU{host, cells[0], cells[1], strings.Join(cells[2:n-6], ", "), cell(6) / 100, cell(5), cell(4), cell(3), cell(2), cell(1)}
		// A MIG instance's id doesn't tell which GPU it is on.
		if visible == "" || slices.ContainsFunc(strings.Split(visible, ","), func(id string) bool {
			return id == gpu.Index || strings.HasPrefix(id, "MIG-") || strings.HasPrefix(id, "GPU-") && strings.HasPrefix(gpu.UUID, id)
		}) {
			gpus = append(gpus, gpu)
		}
	}
	return gpus
}

// ReadExporter reads the GPUs of a dcgm-exporter. A MIG instance counts as a GPU of its own.
func ReadExporter(ctx context.Context, address string) ([]GPU, error) {
	f, err := scrape(ctx, address)
	var gpus []GPU
	each := func(name string, set func(*GPU, Value)) {
		for _, m := range f["DCGM_FI_"+name].GetMetric() {
			gpu := GPU{label(m, "hostname"), label(m, "gpu"), label(m, "UUID"), label(m, "modelName"), Unknown, Unknown, Unknown, Unknown, Unknown, Unknown}
			if instance := label(m, "GPU_I_ID"); instance != "" {
				if name == "DEV_GPU_UTIL" { // 0, whatever an instance does
					continue
				}
				gpu.Index, gpu.UUID = gpu.Index+"."+instance, gpu.UUID+"."+instance
			}
			i := slices.IndexFunc(gpus, func(g GPU) bool { return g.Host == gpu.Host && g.Index == gpu.Index })
			if i < 0 {
				i, gpus = len(gpus), append(gpus, gpu)
			}
			set(&gpus[i], value(m))
		}
	}
	each("PROF_GR_ENGINE_ACTIVE", func(g *GPU, v Value) { g.Use = v })
	each("DEV_GPU_UTIL", func(g *GPU, v Value) { g.Use = v / 100 })
	each("DEV_FB_USED", func(g *GPU, v Value) { g.MemoryUsed = v })
	each("DEV_FB_FREE", func(g *GPU, v Value) { g.MemoryTotal = g.MemoryUsed + v })
	each("DEV_FB_RESERVED", func(g *GPU, v Value) { g.MemoryTotal += v })
	each("DEV_POWER_USAGE", func(g *GPU, v Value) { g.Power = v })
	each("DEV_GPU_TEMP", func(g *GPU, v Value) { g.Temperature = v })
	slices.SortFunc(gpus, func(a, b GPU) int { return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Index, b.Index)) })
	return gpus, err
}
