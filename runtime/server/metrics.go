package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/server/env"
)

type metrics struct {
	registry                         *prometheus.Registry
	connections                      prometheus.Gauge
	ends, errors                     *prometheus.CounterVec
	passes, expiries, unrecorded     prometheus.Counter
	resets, steps, grading, progress prometheus.Histogram
}

func newMetrics(e *env.Env, capacity int) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return add.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	counters := func(name, help, label string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return add.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
	}
	seconds := prometheus.ExponentialBuckets(0.001, 2, 18)
	m := &metrics{
		registry:    registry,
		connections: add.NewGauge(prometheus.GaugeOpts{Name: "tev_connections", Help: "Open WebSocket connections."}),
		ends:        counters("tev_episodes_total", "Episodes that have ended.", "end"),
		errors:      counters("tev_errors_total", "Error replies.", "code"),
		passes:      counter("tev_episodes_passed_total", "Episodes that passed."),
		expiries:    counter("tev_episodes_expired_total", "Episodes that were ended for being idle."),
		unrecorded:  counter("tev_records_lost_total", "Episodes whose record could not be written."),
		resets:      histogram("tev_reset_seconds", "Time to start an episode.", seconds),
		steps:       histogram("tev_step_seconds", "Time of a step, with its command and grading.", seconds),
		grading:     histogram("tev_episode_grading_seconds", "Time that an episode waited for grades.", seconds),
		progress:    histogram("tev_final_potential", "Potential at the end of a scored episode.", []float64{0, .1, .2, .3, .4, .5, .6, .7, .8, .9, 1}),
	}
	add.NewGauge(prometheus.GaugeOpts{Name: "tev_episodes_capacity", Help: "The most episodes at once."}).Set(float64(capacity))
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "tev_episodes_running", Help: "Episodes that hold a sandbox."}, func() float64 {
		running, _ := e.Load()
		return float64(running)
	})
	for _, end := range episode.Ends {
		m.ends.WithLabelValues(string(end)) // a series that starts at 0 shows its first rise
	}
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m *metrics) observeEnd(state env.State, unrecorded error) {
	m.ends.WithLabelValues(string(state.End)).Inc()
	m.grading.Observe(state.GradingSeconds)
	if state.Return != nil {
		m.progress.Observe(state.Potential)
	}
	if state.Passed {
		m.passes.Inc()
	}
	if unrecorded != nil {
		m.unrecorded.Inc()
	}
}
