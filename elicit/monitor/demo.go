package monitor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"idio/data/plan"
	"idio/elicit"
	"idio/elicit/design"
	"idio/elicit/standin"
)

// The demo's words are compounds of these, 2,304 in all, which makes a few minutes of work.
const demoRoots = `air apple bell bird black blood book bread cloud coal day dog door dream earth eye fire fish foot ghost
glass gold hand heart honey horse house ice iron king light love milk moon night rain road salt sea silk snow song star
stone sun water wind wood`

// demo is a simulated run: the real collector, asking stand-in models in this process.
type demo struct {
	dir     string
	servers []*http.Server

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
}

// Demo starts a simulated run in a temporary folder, and watches it. Close removes it all.
func Demo() (*Monitor, error) {
	dir, err := os.MkdirTemp("", "idio-simulated-")
	if err != nil {
		return nil, err
	}
	d := &demo{dir: dir}
	d.ctx, d.cancel = context.WithCancel(context.Background())
	var m *Monitor
	study, err := d.prepare()
	if err == nil {
		m, err = Open(dir)
	}
	if err != nil {
		return nil, errors.Join(err, d.close())
	}
	m.demo = d
	d.start(study, study.Models)
	return m, nil
}

func (d *demo) prepare() (*design.Design, error) {
	var words, text strings.Builder
	for first := range strings.FieldsSeq(demoRoots) {
		for second := range strings.FieldsSeq(demoRoots) {
			fmt.Fprintln(&words, first+second)
		}
	}
	text.WriteString("simulated = true\nwords = \"words.txt\"\n")
	for _, model := range []*standin.Model{
		{Name: "simulated-swift", Latency: 45 * time.Millisecond, Slots: make(chan struct{}, 16), Lapses: 0.002},
		{Name: "simulated-steady", Latency: 90 * time.Millisecond, Slots: make(chan struct{}, 24), Lapses: 0.005},
		{Name: "simulated-wary", Latency: 80 * time.Millisecond, Slots: make(chan struct{}, 16), Lapses: 0.04},
		{Name: "simulated-slow", Latency: 140 * time.Millisecond, Slots: make(chan struct{}, 16), Lapses: 0.01},
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		server := &http.Server{Handler: model}
		d.servers = append(d.servers, server)
		go func() { _ = server.Serve(listener) }() // until it is closed
		fmt.Fprintf(&text, "[[model]]\nname = %q\nendpoints = [\"http://%s/v1\"]\n", model.Name, listener.Addr())
	}
	err := errors.Join(os.WriteFile(filepath.Join(d.dir, "words.txt"), []byte(words.String()), 0o600),
		os.WriteFile(filepath.Join(d.dir, plan.File), []byte(text.String()), 0o600))
	if err != nil {
		return nil, err
	}
	return design.Load(d.dir)
}

func (d *demo) start(study *design.Design, models []plan.Model) {
	for _, model := range models {
		// A failure shows in the heartbeat, as any worker's does.
		d.workers.Go(func() { _ = elicit.Run(d.ctx, elicit.Job{Design: study, Model: model, Shard: design.Whole}) })
	}
}

func (d *demo) close() (err error) {
	d.cancel()
	d.workers.Wait()
	for _, server := range d.servers {
		err = errors.Join(err, server.Close())
	}
	return errors.Join(err, os.RemoveAll(d.dir))
}
