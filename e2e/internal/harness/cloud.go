package harness

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/cairn-operator/cairn/cfn/cfntest"
	"github.com/cairn-operator/cairn/internal/awsconfig"
	"github.com/cairn-operator/cairn/internal/simcontrol"
	"github.com/cairn-operator/cairn/internal/simtypes"
)

// Region is the region of the Accounts that the harness makes.
const Region = "eu-west-1"

const dummyKey = "testing"

// Cloud is a stand-in for AWS.
type Cloud struct {
	// URL is the endpoint of every service.
	URL string
	// Sim is nil for moto.
	Sim *cfntest.Server

	stop func() error
}

// StartSimulator serves a simulator and its control API from this process.
// By default it knows the catalog's types, and its region is Region.
func StartSimulator(options cfntest.Options) *Cloud {
	options.Region = cmp.Or(options.Region, Region)
	if options.Types == nil {
		options.Types = simtypes.Lookup
	}
	sim := cfntest.New(options)
	server := httptest.NewServer(simcontrol.Handler(sim))
	return &Cloud{URL: server.URL, Sim: sim, stop: func() error {
		// Close alone would wait for calls that a fault has left hanging.
		server.CloseClientConnections()
		server.Close()
		return nil
	}}
}

// StartMoto starts moto's server.
func StartMoto(ctx context.Context) (*Cloud, error) {
	var cloud *Cloud
	err := retryOnTakenPort(func() (err error) {
		cloud, err = startMoto(ctx)
		return err
	})
	return cloud, err
}

func startMoto(ctx context.Context) (*Cloud, error) {
	addresses, err := FreeAddresses(1)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "cairn-moto-")
	if err != nil {
		return nil, err
	}
	p, err := startTool(dir, nil, "moto_server", "--host=127.0.0.1", "--port="+portOf(addresses[0]))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	cloud := &Cloud{URL: "http://" + addresses[0], stop: func() error {
		p.Kill()
		return os.RemoveAll(dir)
	}}
	if err := p.waitServing(ctx, http.DefaultClient, cloud.URL+"/moto-api/"); err != nil {
		return nil, errors.Join(err, cloud.Stop())
	}
	return cloud, nil
}

// Stop ends the server.
func (c *Cloud) Stop() error { return c.stop() }

// Env returns the variables that point an AWS SDK at this cloud. They hold no region.
func (c *Cloud) Env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + c.URL,
		"AWS_ACCESS_KEY_ID=" + dummyKey,
		"AWS_SECRET_ACCESS_KEY=" + dummyKey,
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

// Config returns the settings for an SDK client of this cloud, in Region.
func (c *Cloud) Config() aws.Config {
	return awsconfig.From(aws.Config{
		Region:       Region,
		BaseEndpoint: aws.String(c.URL),
		Credentials:  credentials.NewStaticCredentialsProvider(dummyKey, dummyKey, ""),
	})
}
