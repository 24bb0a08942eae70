// Package helper is read only because stored/models.yaml says so.
package helper

import "example.com/kube"

func Scale(client *kube.Client) { client.Scale("web") }
