package textfile

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

const (
	// maxMagic is how many bytes it takes to tell the compression.
	maxMagic = 10
	// maxWindow is what the zstd command accepts unless told otherwise, and twice what xz -9 uses.
	maxWindow = 128 << 20
)

// IsCompressed reports whether a file that starts so is in gzip, zstd, xz or bzip2 format.
func IsCompressed(start []byte) bool { return decompressorOf(start) != nil }

// Decompress undoes one layer of compression. Data that ends too early gives an error when it is read.
func Decompress(r *bufio.Reader) (io.Reader, error) {
	start, _ := r.Peek(maxMagic)
	if decompress := decompressorOf(start); decompress != nil {
		return decompress(r)
	}
	return nil, errors.New("unknown compression")
}

// bzip2Start takes in the mark of the first block, or of the end, because a text may start with "BZh".
var bzip2Start = regexp.MustCompile(`^BZh[1-9](1AY&SY|\x17rE8P)`)

func decompressorOf(start []byte) func(io.Reader) (io.Reader, error) {
	switch head := string(start[:min(len(start), maxMagic)]); {
	case strings.HasPrefix(head, "\x1f\x8b"):
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	// Parallel compressors begin with a skippable frame.
	case strings.HasPrefix(head, "\x28\xb5\x2f\xfd"), strings.HasPrefix(head, "\x50\x2a\x4d\x18"):
		return func(r io.Reader) (io.Reader, error) {
			// With no concurrency the decoder has nothing to close.
			return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		}
	case strings.HasPrefix(head, "\xfd7zXZ\x00"):
		return newXZReader
	case bzip2Start.MatchString(head):
		return func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
	default:
		return nil
	}
}

// xzReader requires the mark that ends an xz file. The library accepts a file that was cut between two blocks.
type xzReader struct {
	content io.Reader
	packed  tailReader
}

func newXZReader(packed io.Reader) (_ io.Reader, err error) {
	r := &xzReader{packed: tailReader{Reader: packed}}
	r.content, err = xz.ReaderConfig{DictCap: maxWindow}.NewReader(&r.packed)
	return r, err
}

func (r *xzReader) Read(p []byte) (int, error) {
	n, err := r.content.Read(p)
	if errors.Is(err, io.EOF) && r.packed.tail != [2]byte{'Y', 'Z'} {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// tailReader remembers the last two bytes that were not padding.
type tailReader struct {
	io.Reader
	tail [2]byte
}

func (r *tailReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for _, b := range p[:n] {
		if b != 0 {
			r.tail = [2]byte{r.tail[1], b}
		}
	}
	return n, err
}
