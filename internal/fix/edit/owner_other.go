//go:build !unix

package edit

import (
	"io/fs"
	"os"
)

// copyOwner has nothing to do where a new file inherits its folder's permissions.
func copyOwner(*os.File, fs.FileInfo) {}
