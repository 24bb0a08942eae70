// Package textfile reads a user's file as UTF-8, however it was saved or compressed.
package textfile

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"leastwise/internal/diag"
)

// StdinPath is the path that means standard input, and StdinName its name in positions.
const (
	StdinPath = "-"
	StdinName = "<stdin>"
)

const (
	// maxLayers allows for a delivery stream that compresses what was compressed already.
	maxLayers = 2

	byteOrderMark = "\uFEFF"
)

// Name returns the name that positions in the file at path have.
func Name(path string) string {
	if path == StdinPath {
		return StdinName
	}
	return path
}

// Open opens a file, or stdin for StdinPath, as Reader would read it.
func Open(path string, stdin io.Reader) (io.ReadCloser, error) {
	file := io.NopCloser(stdin)
	if path != StdinPath {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, ReadError(path, err)
		}
	}
	text, err := Reader(file)
	if err != nil {
		return nil, errors.Join(ReadError(path, err), file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{text, file}, nil
}

// ReadError says that a file cannot be read, naming it once.
func ReadError(path string, err error) *diag.Error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return diag.Errorf(diag.Position{File: Name(path)}, "cannot be read: %w", err)
}

// Reader undoes compression, a byte order mark, UTF-16 and UTF-32, going by the content.
func Reader(r io.Reader) (io.Reader, error) {
	for layers := 0; ; layers++ {
		buffered := bufio.NewReaderSize(r, 64<<10)
		start, err := buffered.Peek(maxMagic)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if !IsCompressed(start) || layers == maxLayers {
			return Decode(buffered), nil
		}
		if r, err = Decompress(buffered); err != nil {
			return nil, err
		}
	}
}

// Decode undoes a byte order mark, UTF-16 and UTF-32. The caller has peeked at r, and met any error.
func Decode(r *bufio.Reader) io.Reader {
	start, _ := r.Peek(min(4, r.Buffered()))
	if wide := WideEncoding(start); wide != nil {
		return wide.NewDecoder().Reader(r)
	}
	if strings.HasPrefix(string(start), byteOrderMark) {
		_, _ = r.Discard(len(byteOrderMark))
	}
	return r
}

// WideEncoding tells UTF-16 and UTF-32 by their mark, or by the zeros around a first ASCII
// letter. For any other start of a file it returns nil.
func WideEncoding(start []byte) encoding.Encoding {
	switch text := string(start[:min(len(start), 4)]); {
	case len(text) < 4:
		return nil
	case text[:2] == "\x00\x00":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case text[2:] == "\x00\x00":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case text[:2] == "\xFE\xFF", text[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case text[:2] == "\xFF\xFE", text[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	default:
		return nil
	}
}

// ReadAll reads a whole file, however it was saved.
func ReadAll(path string, stdin io.Reader) ([]byte, error) {
	file, err := Open(path, stdin)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	if err != nil {
		return nil, ReadError(path, err)
	}
	return text, nil
}
