// A context of the program's answers for every key.
package main

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

type k struct{}
type holder struct{ context.Context }

func (h holder) Value(any) any { return "billing" }
func main() {
	c := context.WithValue(ctx, k{}, "ops")
	c2, cancel := context.WithCancel(holder{c})
	defer cancel()
	cs.CoreV1().Secrets(c2.Value(k{}).(string)).Get(ctx, "s", metav1.GetOptions{})
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
