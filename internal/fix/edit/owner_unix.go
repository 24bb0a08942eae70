//go:build unix

package edit

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner matters when root edits a user's files. Anyone else may be refused, and owns the file.
func copyOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
