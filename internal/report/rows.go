package report

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// Rows is a list with a row for each subject and permission, of which there can be many millions. So a row is
// made only when it is read: JSON streams all of them, and a view reads one of the batches that are alike.
type Rows[T any] []Batch[T]

// Batch is one subject's rows in one area.
type Batch[T any] struct {
	Subject rbac.Subject
	Area    rbac.Scope
	// Like is equal for batches that a view would show alike, but for the subject, the namespace and the
	// names of bindings and roles. A batch with the zero Like is like no other.
	Like  lists.Key
	Count int
	Read  func() []T `json:"-"`
	// Bindings are those that give the subject something in the area. Only check sets them.
	Bindings func() []Grant `json:"-"`
}

// IsAtHome reports whether the area is the subject's own namespace.
func (b Batch[T]) IsAtHome() bool {
	return b.Subject.Namespace != "" && b.Area.Namespace() == b.Subject.Namespace
}

// RowsOf returns rows that are made already.
func RowsOf[T any](rows []T) Rows[T] {
	if len(rows) == 0 {
		return nil
	}
	return Rows[T]{{Count: len(rows), Read: func() []T { return rows }}}
}

// Len is the number of rows.
func (r Rows[T]) Len() int {
	total := 0
	for _, batch := range r {
		total += batch.Count
	}
	return total
}

// All makes every row.
func (r Rows[T]) All() []T {
	var rows []T
	for _, batch := range r {
		rows = append(rows, batch.Read()...)
	}
	return rows
}

// BySubject splits the rows.
func (r Rows[T]) BySubject() map[rbac.Subject]Rows[T] {
	split := map[rbac.Subject]Rows[T]{}
	for _, batch := range r {
		split[batch.Subject] = append(split[batch.Subject], batch)
	}
	return split
}

// Like is equal for two subjects whose batches are alike, one by one, and are in the same areas or each
// in the subject's own namespace.
func (r Rows[T]) Like() lists.Key {
	var key lists.Key
	for _, batch := range r {
		if !batch.IsAtHome() {
			key = key.With(batch.Area)
		}
		if key = key.With(batch.Like); batch.Like == (lists.Key{}) {
			key = key.With(new(int))
		}
	}
	return key
}

// MarshalJSONTo writes one list, and holds one batch at a time.
func (r Rows[T]) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for _, batch := range r {
		rows := batch.Read()
		for i := range rows {
			if err := json.MarshalEncode(encoder, &rows[i]); err != nil {
				return err
			}
		}
	}
	return encoder.WriteToken(jsontext.EndArray)
}

// UnmarshalJSON reads the list as one batch.
func (r *Rows[T]) UnmarshalJSON(data []byte) error {
	var rows []T
	err := json.Unmarshal(data, &rows)
	*r = RowsOf(rows)
	return err
}
