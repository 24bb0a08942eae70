// Many structs point to each other, and kong is given a value that may be nil.
package main

import (
	"context"
	"log"
	"os"
	"reflect"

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

type (
	A struct{ links }
	B struct{ links }
	C struct{ links }
	D struct{ links }
	E struct{ links }
	F struct{ links }
	G struct{ links }
	H struct{ links }
	I struct{ links }
	J struct{ links }
	K struct{ links }
	L struct{ links }
	M struct{ links }
)

type links struct {
	A *A
	B *B
	C *C
	D *D
	E *E
	F *F
	G *G
	H *H
	I *I
	J *J
	K *K
	L *L
	M *M
}

func (*M) Run() { getSecret("shop") }

func main() {
	var grammar any
	if len(os.Args) > 1 {
		grammar = &A{}
	}
	log.Println(reflect.ValueOf(grammar), kong.Parse(grammar).Run())
}
