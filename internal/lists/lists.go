// Package lists has the few operations on slices that the standard library lacks.
package lists

import (
	"cmp"
	"slices"
)

// Map converts a list. The result is never nil, so that an empty list is [] in JSON.
func Map[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}

// Filter returns the wanted elements in a new list, or nil if there are none.
func Filter[T any](list []T, wanted func(T) bool) []T {
	var kept []T
	for _, element := range list {
		if wanted(element) {
			kept = append(kept, element)
		}
	}
	return kept
}

// Merge returns two sorted lists as one. It is quickest if the second is the shorter.
func Merge[T any](first, second []T, compare func(a, b T) int) []T {
	all := make([]T, 0, len(first)+len(second))
	for _, element := range second {
		before, _ := slices.BinarySearchFunc(first, element, compare)
		all, first = append(append(all, first[:before]...), element), first[before:]
	}
	return append(all, first...)
}

// NonNil returns the list, or an empty one for nil.
func NonNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Groups holds elements by key. Keys are in the order in which they first came.
type Groups[K comparable, T any] struct {
	Keys  []K
	Items map[K][]T
}

// GroupBy sorts the elements into groups, and keeps their order within each group.
func GroupBy[K comparable, T any](list []T, key func(T) K) Groups[K, T] {
	groups := Groups[K, T]{Items: map[K][]T{}}
	for _, element := range list {
		k := key(element)
		if groups.Items[k] == nil {
			groups.Keys = append(groups.Keys, k)
		}
		groups.Items[k] = append(groups.Items[k], element)
	}
	return groups
}

// Intern returns the index of the key's entry in a table, and adds the entry if it is new.
func Intern[K comparable, V any](indexes map[K]int, table *[]V, key K, entry func() V) int {
	index, ok := indexes[key]
	if !ok {
		value := entry()
		index = len(*table)
		indexes[key], *table = index, append(*table, value)
	}
	return index
}

// Distinct drops the elements that came before, in place.
func Distinct[T comparable](list []T) []T {
	if len(list) < 2 {
		return list
	}
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(element T) bool {
		again := seen[element]
		seen[element] = true
		return again
	})
}

// SetOf returns a map in which the elements are true.
func SetOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, element := range list {
		set[element] = true
	}
	return set
}

// FalseFirst compares booleans for sorting.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// SortedUnion returns each element of the lists once, in order. It does not change them.
func SortedUnion[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
