package text

// buckets holds items by key, with the keys in the order in which they first came.
type buckets[K comparable, T any] struct {
	keys  []K
	items map[K][]T
}

func bucketsOf[K comparable, T any](items []T, key func(T) K) buckets[K, T] {
	b := buckets[K, T]{items: map[K][]T{}}
	for _, item := range items {
		k := key(item)
		if b.items[k] == nil {
			b.keys = append(b.keys, k)
		}
		b.items[k] = append(b.items[k], item)
	}
	return b
}
