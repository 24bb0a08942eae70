package auditlog

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"leastwise/internal/diag"
	"leastwise/internal/textfile"
)

func (r *reading) newBatch(file int) *batch {
	b, ok := r.spare.Get().(*batch)
	if !ok {
		b = &batch{data: make([]byte, 0, chunk)}
	}
	*b = batch{file: file, data: b.data[:0], records: b.records[:0]}
	return b
}

// recycle lets go of a buffer that grew for one long record.
func (r *reading) recycle(b *batch) {
	if cap(b.data) <= 2*chunk {
		clear(b.records)
		r.spare.Put(b)
	}
}

func (r *reading) readFile(ctx context.Context, file int) error {
	source, stream := r.sources[file], r.options.Stdin
	if source.path != textfile.StdinPath {
		opened, err := os.Open(source.path)
		if err != nil {
			return textfile.ReadError(source.path, err)
		}
		defer opened.Close()
		stream = opened
	}
	in := input{line: 1}
	in.reader, in.err = textfile.Reader(progressReader{ctx, r, stream})
	if in.err == nil {
		in.fill()
		if isDocument(in.buffer) {
			in = r.sendRecords(in, file)
		} else {
			r.sendLines(&in, file)
		}
	}
	_, unreadable := errors.AsType[*fs.PathError](in.err)
	switch {
	case errors.Is(in.err, io.EOF):
		return nil
	case unreadable:
		return textfile.ReadError(source.path, in.err)
	case errors.Is(in.err, errTooLong):
		return diag.Errorf(diag.Position{File: source.name(), Line: in.line}, "this record is longer than the limit of %d MiB", MaxRecord>>20).
			WithRemedy("remove the record, or log at the Metadata level; Leastwise needs only the metadata")
	default:
		return &brokenStream{in.line, in.err}
	}
}

func (r *reading) sendLines(in *input, file int) {
	for {
		b := r.newBatch(file)
		b.data, b.line = in.takeLines(b.data)
		if len(b.data) == 0 {
			return
		}
		r.batches <- b
	}
}

// sendRecords returns the input as it ended, at the line where its last record began.
func (r *reading) sendRecords(in input, file int) input {
	b := r.newBatch(file)
	s := &splitter{input: in}
	lastLine := in.line
	s.emit = func(found record) {
		lastLine = found.line
		if errors.Is(s.err, errTooLong) {
			return
		}
		if len(b.records) > 0 && (len(b.data)+len(found.text) > cap(b.data) || len(b.records) > chunk/128) {
			r.batches <- b
			b = r.newBatch(file)
		}
		b.data = append(b.data, found.text...)
		found.text = b.data[len(b.data)-len(found.text):]
		b.records = append(b.records, found)
	}
	s.split()
	r.batches <- b
	s.line = lastLine
	return s.input
}

// progressReader reports progress as a file is read, and stops on cancellation.
type progressReader struct {
	ctx     context.Context
	reading *reading
	stream  io.Reader
}

func (m progressReader) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.stream.Read(p)
	if r := m.reading; r.options.Progress != nil {
		r.progress.Lock()
		defer r.progress.Unlock()
		r.done += int64(n)
		r.options.Progress(r.done, r.total)
	}
	return n, err
}
