// Package kube is known only by ../models.yaml.
package kube

func Get(group, resource, namespace, name string) {}

func List(resource, namespace string) {}

func Patch(resource, patchType string) {}

func Send(method, path string) {}

func Variable(name string) string { return "" }

func Anything() string { return "" }
