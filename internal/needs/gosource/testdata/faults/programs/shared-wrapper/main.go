// Two subcommands put their work in the same wrapper, and only one of them applies any kind.
package main

import (
	"context"
	"log"
	"os"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func clientset() kubernetes.Interface {
	config, _ := rest.InClusterConfig()
	return kubernetes.NewForConfigOrDie(config)
}

type runner interface{ Start(context.Context) error }

type logged struct{ inner runner }

func (l *logged) Start(ctx context.Context) error { return l.inner.Start(ctx) }

type lister struct{}

func (lister) Start(ctx context.Context) error {
	_, err := clientset().CoreV1().Pods("shop").List(ctx, metav1.ListOptions{})
	return err
}

type applier struct{ client.Client }

func (a applier) Start(ctx context.Context) error {
	object := &unstructured.Unstructured{}
	text, _ := os.ReadFile("/manifest.json")
	log.Println(object.UnmarshalJSON(text), a.Create(ctx, object))
	return a.Update(ctx, object)
}

func main() {
	mgr, _ := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	root := &cobra.Command{Use: "app"}
	root.AddCommand(&cobra.Command{Use: "list", Run: func(*cobra.Command, []string) {
		log.Println(mgr.Add(&logged{lister{}}))
	}}, &cobra.Command{Use: "apply", Run: func(*cobra.Command, []string) {
		log.Println(mgr.Add(&logged{applier{mgr.GetClient()}}))
	}})
	log.Println(root.Execute())
}
