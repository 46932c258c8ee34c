// Command standin serves a simulated model on the loopback, for the scripts and tests that need load.
package main

import (
	"flag"
	"log"
	"net/http"

	"idio/elicit/standin"
)

func main() {
	var model standin.Model
	flag.StringVar(&model.Name, "model", "simulated", "the model's name")
	flag.DurationVar(&model.Latency, "latency", 0, "the time that a request takes")
	flag.Float64Var(&model.Lapses, "lapses", 0, "the share of invalid replies")
	port, slots := flag.String("port", "8000", "on 127.0.0.1"), flag.Int("slots", 0, "requests served at once; 0 for any number")
	flag.Parse()
	if *slots > 0 {
		model.Slots = make(chan struct{}, *slots)
	}
	log.Fatal(http.ListenAndServe("127.0.0.1:"+*port, &model))
}
