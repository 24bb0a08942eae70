package edit

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"leastwise/internal/diag"
)

// Write saves the changed files under their names: all of them or, on failure or cancellation,
// none. Each is replaced in one step, so not even a crash leaves part of one. A symbolic link stays
// a link, and a file keeps its mode and, where that is allowed, its owner.
func Write(ctx context.Context, files []*File) error {
	var staged []*replacement
	defer func() {
		for _, r := range staged {
			r.discard()
		}
	}()
	for _, file := range files {
		if !file.Changed() {
			continue
		}
		r := &replacement{file: file}
		staged = append(staged, r)
		if err := r.stage(); err != nil {
			return writeError(file, err)
		}
		if slices.ContainsFunc(staged, r.conflictsWith) {
			return writeError(file, errors.New("it is in the input twice, under two names"))
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return commit(staged)
}

func commit(staged []*replacement) error {
	for i, r := range staged {
		err := os.Rename(r.next, r.path)
		if err == nil {
			continue
		}
		failure := writeError(r.file, err)
		for _, done := range slices.Backward(staged[:i]) {
			if os.Rename(done.previous, done.path) != nil {
				failure.Remedy = "some files were changed and could not be restored; the old text of " + done.file.Name + " is in " + done.previous
				done.previous = ""
			}
		}
		return failure
	}
	return nil
}

func writeError(file *File, err error) *diag.Error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return diag.Errorf(diag.Position{File: file.Name}, "cannot write: %w", err).WithRemedy("no file was changed")
}

// A replacement is a file's new text and its old, both saved beside it, so that neither going
// forward nor going back needs space on the disk.
type replacement struct {
	file                 *File
	info                 fs.FileInfo
	path, next, previous string
}

func (r *replacement) stage() (err error) {
	r.path, err = filepath.EvalSymlinks(r.file.Name)
	if err != nil {
		return err
	}
	r.info, err = os.Stat(r.path)
	if err != nil {
		return err
	}
	if !r.info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	current, err := readWritable(r.path)
	if err != nil {
		return err
	}
	if !bytes.Equal(current, r.file.Original) {
		return errors.New("it has changed since it was read")
	}
	r.next, err = saveBeside(r.path, r.file.Text, r.info)
	if err != nil {
		return err
	}
	r.previous, err = saveBeside(r.path, current, r.info)
	return err
}

func (r *replacement) conflictsWith(other *replacement) bool {
	return os.SameFile(r.info, other.info) && !bytes.Equal(r.file.Text, other.file.Text)
}

// readWritable fails on a file that this user may not write, which a rename would replace regardless.
func readWritable(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// saveBeside returns the name of the file that it made, even if it then failed.
func saveBeside(path string, text []byte, like fs.FileInfo) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(path), ".leastwise-*.tmp")
	if err != nil {
		return "", err
	}
	copyOwner(file, like)
	if _, err = file.Write(text); err == nil {
		err = errors.Join(file.Chmod(like.Mode()), file.Sync())
	}
	closeErr := file.Close()
	if err == nil {
		err = closeErr
	}
	return file.Name(), err
}

func (r *replacement) discard() {
	for _, name := range []string{r.next, r.previous} {
		if name != "" {
			_ = os.Remove(name) // One that was renamed into place is gone already.
		}
	}
}
