package auditlog

import (
	"errors"
	"io"
)

func (r *reading) newBatch(file *logFile) *batch {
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

// feed hands a file's text to the workers, and notes how it ended.
func (r *reading) feed(file *logFile, text io.Reader) {
	in := input{reader: text, line: 1}
	in.fill()
	switch {
	case errors.Is(in.err, io.EOF) && isWrittenByHand(file.name, in.buffer):
	case isDocument(in.buffer):
		in = r.sendRecords(in, file)
	default:
		r.sendLines(&in, file)
	}
	if !errors.Is(in.err, io.EOF) {
		file.failure, file.line = in.err, in.line
	}
}

func (r *reading) sendLines(in *input, file *logFile) {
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
func (r *reading) sendRecords(in input, file *logFile) input {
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
