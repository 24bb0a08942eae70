// A name is joined from a sorted list.
package main

import (
	"context"
	"sort"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	l := []string{"zzz", "aaa"}
	sort.Strings(l)
	cs.CoreV1().Secrets("ops").Get(ctx, strings.Join(l, "-"), metav1.GetOptions{})
}

var cs = kubernetes.NewForConfigOrDie(config())

var ctx = context.Background()

func config() *rest.Config { c, _ := rest.InClusterConfig(); return c }
