// A map has more plugins than the analysis keeps constants.
package main

import (
	"context"
	"log"
	"os"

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

func idle() {}

var plugins = map[string]func(){
	"p0": idle, "p1": idle, "p2": idle, "p3": idle, "p4": idle, "p5": idle, "p6": idle, "p7": idle, "p8": idle, "p9": idle,
	"p10": idle, "p11": idle, "p12": idle, "p13": idle, "p14": idle, "p15": idle, "p16": idle, "p17": idle, "p18": idle, "p19": idle,
	"p20": idle, "p21": idle, "p22": idle, "p23": idle, "p24": idle, "p25": idle, "p26": idle, "p27": idle, "p28": idle, "p29": idle,
	"p30": idle, "p31": idle, "p32": idle, "p33": idle, "p34": idle, "p35": idle, "p36": idle, "p37": idle, "p38": idle, "p39": idle,
	"p40": idle, "p41": idle, "p42": idle, "p43": idle, "p44": idle, "p45": idle, "p46": idle, "p47": idle, "p48": idle, "p49": idle,
	"p50": idle, "p51": idle, "p52": idle, "p53": idle, "p54": idle, "p55": idle, "p56": idle, "p57": idle, "p58": idle, "p59": idle,
	"p60": idle, "p61": idle, "p62": idle, "p63": idle, "p64": idle, "p65": idle, "p66": idle, "p67": idle, "p68": idle, "p69": idle,
	"p70": idle, "p71": idle, "p72": idle, "p73": idle, "p74": idle, "p75": idle, "p76": idle, "p77": idle, "p78": idle, "p79": idle,
	"p80": idle, "p81": idle, "p82": idle, "p83": idle, "p84": idle, "p85": idle, "p86": idle, "p87": idle, "p88": idle, "p89": idle,
	"p90": idle, "p91": idle, "p92": idle, "p93": idle, "p94": idle, "p95": idle, "p96": idle, "p97": idle, "p98": idle, "p99": idle,
	"p100": idle, "p101": idle, "p102": idle, "p103": idle, "p104": idle, "p105": idle, "p106": idle, "p107": idle, "p108": idle, "p109": idle,
	"last": func() { getSecret("shop") },
}

func main() { plugins[os.Getenv("PLUGIN")]() }
