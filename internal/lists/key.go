package lists

import "unique"

// Key is a list of comparable values that can itself be compared, or be the key of a map. The zero Key is empty.
type Key struct{ last unique.Handle[link] }

type link struct {
	before Key
	value  any
}

// With returns the Key with more values at its end.
func (k Key) With(values ...any) Key {
	for _, value := range values {
		k = Key{unique.Make(link{k, value})}
	}
	return k
}

// Memo remembers one result for each key. The zero Memo is empty. It is not safe for concurrent use.
type Memo[K comparable, V any] struct{ results map[K]V }

// Get computes the key's result if it is new.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	result, known := m.results[key]
	if !known {
		if result = compute(); m.results == nil {
			m.results = map[K]V{}
		}
		m.results[key] = result
	}
	return result
}
