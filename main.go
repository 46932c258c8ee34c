// Command idio is a terminal workbench for measuring machine individuality.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"idio/batch"
	"idio/tui"
	"idio/tui/quiet"
)

func main() {
	quiet.Restore()
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	status := batch.Run(ctx, os.Args[1:], os.Stdout, os.Stderr, func(ctx context.Context, launch batch.Launch) error {
		return tui.Run(ctx, tui.Options(launch))
	})
	stop()
	os.Exit(status)
}
