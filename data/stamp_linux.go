package data

import (
	"io/fs"
	"syscall"
)

func systemStamp(info fs.FileInfo) stamp {
	s := info.Sys().(*syscall.Stat_t)
	return stamp{Changed: s.Ctim.Nano(), Device: s.Dev, Inode: s.Ino}
}
