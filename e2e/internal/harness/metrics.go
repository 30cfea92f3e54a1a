package harness

import (
	"fmt"
	"net/http"
	"slices"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"
)

// Metrics holds metric families by name.
type Metrics map[string]*dto.MetricFamily

// Scrape reads a Prometheus endpoint.
func Scrape(url string) (Metrics, error) {
	response, err := (&http.Client{Timeout: Timeout}).Get(url)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, response.Status)
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	return parser.TextToMetricFamilies(response.Body)
}

// Sum adds up the series that have the given labels, written as name, value, name, value.
// A histogram counts its observations, and a metric that is absent is 0.
func (m Metrics) Sum(name string, labels ...string) float64 {
	var sum float64
	for _, series := range m[name].GetMetric() {
		if hasLabels(series, labels) {
			sum += series.GetCounter().GetValue() + series.GetGauge().GetValue() + float64(series.GetHistogram().GetSampleCount())
		}
	}
	return sum
}

func hasLabels(series *dto.Metric, labels []string) bool {
	for want := range slices.Chunk(labels, 2) {
		matches := func(label *dto.LabelPair) bool { return label.GetName() == want[0] && label.GetValue() == want[1] }
		if !slices.ContainsFunc(series.GetLabel(), matches) {
			return false
		}
	}
	return true
}

// Metrics scrapes the operator.
func (o *Operator) Metrics() (Metrics, error) { return Scrape(o.MetricsURL + "/metrics") }

// Metric scrapes the operator and returns one Sum.
func (o *Operator) Metric(name string, labels ...string) (float64, error) {
	metrics, err := o.Metrics()
	return metrics.Sum(name, labels...), err
}

// Metric is Operator.Metric for a test.
func (e *Env) Metric(name string, labels ...string) float64 {
	e.t.Helper()
	sum, err := e.Operator.Metric(name, labels...)
	require.NoError(e.t, err)
	return sum
}
