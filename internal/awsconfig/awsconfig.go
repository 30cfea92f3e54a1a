// Package awsconfig is the one source of settings for AWS SDK clients, in the product and in its tests:
//
//	cfg, err := awsconfig.Load(ctx, region)              // from the environment
//	cfg := awsconfig.From(aws.Config{Region: region})    // or given
//	client := sqs.NewFromConfig(cfg)
//
// A client that is made in any other way fails now and then with "use of closed network connection": see ownedBodies.
// A test in this package finds such clients anywhere in the repository.
package awsconfig

import (
	"context"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
)

// idleConnections to one host are enough to keep those of the operator's parallel calls alive.
const idleConnections = 32

// Load reads the settings from the environment. An empty region means the one that is set there.
func Load(ctx context.Context, region string) (aws.Config, error) {
	// The SDK can add AWS_CA_BUNDLE only to its own type of HTTP client, so the wrapping comes afterwards. The clients that
	// the SDK makes here to fetch credentials go without it. They keep the SDK's retries, which cover a closed connection.
	cfg, err := config.LoadDefaultConfig(ctx, config.WithHTTPClient(newHTTPClient()), config.WithRegion(region))
	if err != nil {
		return aws.Config{}, err
	}
	return From(cfg), nil
}

// From returns a copy of the settings that is safe to make clients from. All clients made from it share their connections.
func From(given aws.Config) aws.Config {
	cfg := given.Copy()
	switch client := cfg.HTTPClient.(type) {
	case ownedBodies:
	case nil:
		cfg.HTTPClient = ownedBodies{newHTTPClient().Freeze()}
	case *awshttp.BuildableClient:
		cfg.HTTPClient = ownedBodies{client.Freeze()}
	default:
		cfg.HTTPClient = ownedBodies{client}
	}
	return cfg
}

func newHTTPClient() *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.MaxIdleConnsPerHost = idleConnections })
}
