// kong's values come from a name with an acronym, another command's default, a variable and a plugin.
package main

import (
	"context"
	"log"

	"github.com/alecthomas/kong"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func clientset() kubernetes.Interface {
	config, _ := rest.InClusterConfig()
	return kubernetes.NewForConfigOrDie(config)
}

func getSecret(namespace string) {
	log.Println(clientset().CoreV1().Secrets(namespace).Get(context.TODO(), "s", metav1.GetOptions{}))
}

type first struct {
	Namespace string `default:"default-of-first"`
}

type second struct {
	Namespace    string
	TLSNamespace string `default:"unused"`
	Live         bool   `default:"false" env:"LIVE"`
}

type extra struct{}

func (extra) AfterApply() error {
	getSecret("plugin")
	return nil
}

var options struct {
	kong.Plugins
	First  first  `cmd:""`
	Second second `cmd:""`
}

func (s *second) Run() error {
	log.Println(clientset().CoreV1().Pods(options.First.Namespace).Get(context.TODO(), "s", metav1.GetOptions{}))
	getSecret(s.TLSNamespace)
	if s.Live {
		getSecret("live")
	}
	return nil
}

func main() {
	options.Plugins = kong.Plugins{&struct{ Extra extra }{}}
	log.Println(kong.Parse(&options).Run())
}
