package auditlog

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"leastwise/internal/textfile"
)

const (
	tarBlock = 512
	// The zip methods beyond store and deflate whose data starts as a file of that format does.
	zipBzip2, zipZstd, zipXZ = 12, 93, 95
	zipEncrypted             = 1
	zipHeader                = 30
)

func isTar(start []byte) bool {
	return len(start) == tarBlock && (string(start[257:263]) == "ustar\x00" || string(start[257:265]) == "ustar  \x00")
}

func isZip(start []byte) bool {
	return bytes.HasPrefix(start, []byte("PK\x03\x04")) || bytes.HasPrefix(start, []byte("PK\x05\x06"))
}

// archive is a tar or zip file that is being read.
type archive struct {
	*unpacker
	name   string
	layers int
	// paths are those of its files and their folders. links holds pairs of a link and its target.
	paths map[string]bool
	links [][2]string
}

func (u *unpacker) newArchive(name string, layers int) *archive {
	return &archive{unpacker: u, name: name, layers: layers, paths: map[string]bool{}}
}

func (a *archive) nameOf(member string) string { return a.name + path.Clean("/"+member) }

// note records a member, and reports whether it is to be read.
func (a *archive) note(member string) bool {
	a.members++
	for p := path.Clean(member); !a.paths[p]; p = path.Dir(p) {
		a.paths[p] = true
	}
	return !slices.ContainsFunc(strings.Split(member, "/"), isBookkeeping)
}

// checkLinks reports the links to logs that were left out of the archive.
func (a *archive) checkLinks() {
	for _, link := range a.links {
		if path.IsAbs(link[1]) || !a.paths[path.Join(path.Dir(link[0]), link[1])] {
			a.fail(a.nameOf(link[0]), fmt.Errorf("it is a link to %s, which is not in the archive", link[1]))
		}
	}
}

func (u *unpacker) readTar(name string, r *bufio.Reader, layers int) {
	a := u.newArchive(name, layers)
	// Archives may be joined end to end. Reading on also makes a decompressor check its sum.
	for {
		err := a.readTarMembers(r)
		if err == nil {
			skipNULs(r)
			_, err = r.Peek(1)
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				u.fail(name, err)
			}
			break
		}
	}
	a.checkLinks()
}

func (a *archive) readTarMembers(r io.Reader) error {
	consumed := 0
	members := tar.NewReader(readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		consumed += n
		return n, err
	}))
	for a.stop() == nil {
		consumed = 0
		header, err := members.Next()
		switch {
		case errors.Is(err, io.EOF) && consumed < 2*tarBlock:
			// The library accepts an archive that was cut between two files. A whole one ends in two empty blocks.
			return io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !a.note(header.Name):
		case header.Typeflag == tar.TypeSymlink:
			a.links = append(a.links, [2]string{header.Name, header.Linkname})
		case header.Size > 0:
			a.unpack(a.nameOf(header.Name), a.limited(members), a.layers)
		}
		if _, err := io.Copy(io.Discard, a.limited(members)); err != nil {
			return err
		}
	}
	return a.stop()
}

func (u *unpacker) readZip(name string, r *bufio.Reader, layers int) {
	var whole io.ReaderAt
	var size int64
	if layers == 1 && u.seekable != nil {
		whole, size = u.seekable, u.seekable.Size()
	} else {
		data, err := io.ReadAll(io.LimitReader(r, maxHeld-u.held+1))
		if whole, size = bytes.NewReader(data), int64(len(data)); err == nil && u.held+size > maxHeld {
			err = fmt.Errorf("a zip file in an archive or a pipe may have at most %d MiB", maxHeld>>20)
		}
		if err != nil {
			u.fail(name, err)
			return
		}
		u.held += size
		defer func() { u.held -= size }()
	}
	a := u.newArchive(name, layers)
	if err := a.readZipMembers(whole, size); err != nil {
		u.fail(name, err)
	}
	a.checkLinks()
}

func (a *archive) readZipMembers(whole io.ReaderAt, size int64) error {
	members, err := zip.NewReader(whole, size)
	if err != nil {
		return err
	}
	for _, method := range []uint16{zipBzip2, zipZstd, zipXZ} {
		members.RegisterDecompressor(method, decompressMember)
	}
	for _, member := range members.File {
		if err := a.stop(); err != nil {
			return err
		}
		if whole == io.ReaderAt(a.seekable) {
			a.advance(max(0, min(int64(member.CompressedSize64), size-a.packed)))
		}
		if a.note(member.Name) && member.UncompressedSize64 > 0 {
			if err := a.readZipMember(member); err != nil {
				a.fail(a.nameOf(member.Name), err)
			}
		}
	}
	if !listsFirstMember(whole, members.File) || !listsLastMember(size, members) {
		return errors.New("the list of files at its end leaves some out; it may be several zip files that were joined")
	}
	return nil
}

func (a *archive) readZipMember(member *zip.File) error {
	if member.Flags&zipEncrypted != 0 {
		return errors.New("it is encrypted")
	}
	content, err := member.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if member.Mode()&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, 4096))
		a.links = append(a.links, [2]string{member.Name, string(target)})
		return err
	}
	a.unpack(a.nameOf(member.Name), a.limited(content), a.layers)
	return nil
}

func decompressMember(r io.Reader) io.ReadCloser {
	content, err := textfile.Decompress(bufio.NewReader(r))
	if err != nil {
		content = &stickyReader{err: err}
	}
	return io.NopCloser(content)
}

// listsFirstMember reports whether the members include the one that the zip file starts with, if any.
func listsFirstMember(whole io.ReaderAt, members []*zip.File) bool {
	var header [zipHeader]byte
	if _, err := whole.ReadAt(header[:], 0); err != nil || string(header[:4]) != "PK\x03\x04" {
		return true
	}
	first := zipHeader + int64(binary.LittleEndian.Uint16(header[26:])) + int64(binary.LittleEndian.Uint16(header[28:]))
	return slices.ContainsFunc(members, func(member *zip.File) bool {
		offset, _ := member.DataOffset()
		return offset == first
	})
}

// listsLastMember reports whether no more follows the members than their list takes.
func listsLastMember(size int64, members *zip.Reader) bool {
	// The fixed parts of an entry of the list, and of all that may come around the list.
	const entry, around = 46, 24 + 76 + 22
	end, rest := int64(0), around+len(members.Comment)
	for _, member := range members.File {
		offset, _ := member.DataOffset()
		end = max(end, offset+int64(member.CompressedSize64))
		rest += entry + len(member.Name) + len(member.Extra) + len(member.Comment)
	}
	return size-end <= int64(rest)
}
