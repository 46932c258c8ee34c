package batch

import (
	"context"

	"idio/data/table"
)

// emit writes a result where --out and --format say, and its notices to stderr.
func (a *app) emit(_ context.Context, t table.Table) error {
	a.notify(t.Notices...)
	if a.flags.out != "" {
		return t.Save(a.flags.out)
	}
	return t.WriteAs(a.stdout, "."+a.flags.format)
}
