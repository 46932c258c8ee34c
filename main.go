// Command idio is a terminal workbench for measuring machine individuality.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"idio/batch"
	"idio/tui/quiet"
)

func main() {
	quiet.Restore()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status := batch.Run(ctx, os.Args[1:], os.Stdout, os.Stderr, nil)
	stop()
	os.Exit(status)
}
