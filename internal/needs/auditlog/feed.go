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
	switch separator := csvSeparator(in.buffer); {
	case errors.Is(in.err, io.EOF) && isWrittenByHand(file.name, in.buffer):
	case r.feedSummary(file, &in):
	case separator != 0:
		r.sendRecords(file, func(emit func(record)) { splitCSV(&in, separator, namedCells, emit) })
	case isDocument(in.buffer):
		r.sendRecords(file, func(emit func(record)) { splitDocuments(&in, emit) })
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

// sendRecords batches the records that split emits.
func (r *reading) sendRecords(file *logFile, split func(emit func(record))) {
	b := r.newBatch(file)
	split(func(found record) {
		if len(b.records) > 0 && (len(b.data)+len(found.text) > cap(b.data) || len(b.records) > chunk/128) {
			r.batches <- b
			b = r.newBatch(file)
		}
		b.data = append(b.data, found.text...)
		found.text = b.data[len(b.data)-len(found.text):]
		b.records = append(b.records, found)
	})
	r.batches <- b
}

// splitDocuments leaves in at the line where its last record began, with the reason for its end.
func splitDocuments(in *input, emit func(record)) {
	s := &splitter{input: *in}
	s.emit = func(found record) {
		in.line = found.line
		if !errors.Is(s.err, errTooLong) {
			emit(found)
		}
	}
	s.split()
	in.err = s.err
}
