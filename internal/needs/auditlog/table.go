package auditlog

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
)

// csvSeparator returns the separator of a table that has a header row and JSON in its cells, as the
// consoles of log services save one. For any other text it returns 0.
func csvSeparator(head []byte) rune {
	header, rows, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	if bytes.ContainsAny(header, "{}") || isKlog(header) {
		return 0
	}
	brace := bytes.IndexByte(rows, '{')
	if brace < 0 || bytes.HasPrefix(bytes.TrimSpace(header), []byte("[")) || !bytes.Contains(rows, []byte(`{""`)) {
		return 0
	}
	// In a log of JSON lines, the first quote after a brace is not doubled.
	if opensObject(rows[brace:]) && !bytes.HasPrefix(rows[brace:], []byte(`{""`)) {
		return 0
	}
	if i := bytes.IndexAny(header, ",;\t"); i >= 0 {
		return rune(header[i])
	}
	return ','
}

// splitCSV emits each row as an object with the header's names. It leaves in at the last row, with the reason for its end.
func splitCSV(in *input, separator rune, asObject func(names, cells []string) []byte, emit func(record)) {
	rest, sinceRow := io.MultiReader(bytes.NewReader(in.buffer), &stickyReader{in.reader, in.err}), 0
	rows := csv.NewReader(readerFunc(func(p []byte) (int, error) {
		if sinceRow > MaxRecord {
			return 0, errTooLong
		}
		n, err := rest.Read(p)
		sinceRow += n
		return n, err
	}))
	rows.Comma = separator
	var names []string
	for {
		cells, err := rows.Read()
		fault, isDamaged := errors.AsType[*csv.ParseError](err)
		sinceRow = 0
		switch {
		case isDamaged:
			in.line = fault.StartLine
			emit(record{line: in.line})
		case err != nil:
			in.err = err
			return
		case names == nil:
			names = cells
		default:
			in.line, _ = rows.FieldPos(0)
			emit(record{text: asObject(names, cells), line: in.line})
		}
	}
}

// namedCells leaves out the empty cells.
func namedCells(names, cells []string) []byte {
	object := []byte{'{'}
	for i, cell := range cells[:min(len(cells), len(names))] {
		if cell != "" {
			value, _ := json.Marshal(cell)
			object = appendMember(object, names[i], value)
		}
	}
	return append(object, '}')
}

// rowAsObject names the values of a JSON array, which has one for each column.
func rowAsObject(row []byte, columns [][]byte) []byte {
	object := []byte{'{'}
	for i, cell := range slices.Collect(elements(row)) {
		object = appendMember(object, string(columns[i]), cell)
	}
	return append(object, '}')
}

func appendMember(object []byte, name string, value []byte) []byte {
	if len(object) > 1 {
		object = append(object, ',')
	}
	key, _ := json.Marshal(name)
	return append(append(append(object, key...), ':'), value...)
}
