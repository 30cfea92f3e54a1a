// Shop is the worker of the chart in config/examples/shop. It moves each order from a queue into a bucket.
// Its only settings are QUEUE_URL, BUCKET_NAME and REGION, which Cairn's ConfigMaps hold.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/cairn-operator/cairn/internal/awsconfig"
)

type worker struct {
	sqs           *sqs.Client
	s3            *s3.Client
	queue, bucket *string
}

func main() {
	order := flag.String("order", "", "send this order, store the next one that arrives, and exit")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *order)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "shop:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, order string) error {
	w, err := newWorker(ctx)
	if err != nil {
		return err
	}
	once := order != ""
	if once {
		if _, err := w.sqs.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: w.queue, MessageBody: &order}); err != nil {
			return err
		}
	}
	for {
		if stored, err := w.storeNext(ctx); err != nil || stored && once {
			return err
		}
	}
}

func newWorker(ctx context.Context) (*worker, error) {
	for _, name := range []string{"QUEUE_URL", "BUCKET_NAME", "REGION"} {
		if os.Getenv(name) == "" {
			return nil, fmt.Errorf("%s is not set: list the queue's and the bucket's ConfigMaps in envFrom", name)
		}
	}
	settings, err := awsconfig.Load(ctx, os.Getenv("REGION"))
	if err != nil {
		return nil, err
	}
	return &worker{
		sqs:    sqs.NewFromConfig(settings),
		s3:     s3.NewFromConfig(settings),
		queue:  aws.String(os.Getenv("QUEUE_URL")),
		bucket: aws.String(os.Getenv("BUCKET_NAME")),
	}, nil
}

// storeNext prints the key of the order that it stores. It deletes the message last, so a crash loses nothing.
func (w *worker) storeNext(ctx context.Context) (bool, error) {
	received, err := w.sqs.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: w.queue, WaitTimeSeconds: 20})
	if err != nil || len(received.Messages) == 0 {
		return false, err
	}
	message := received.Messages[0]
	key := "orders/" + aws.ToString(message.MessageId)
	input := &s3.PutObjectInput{Bucket: w.bucket, Key: &key, Body: strings.NewReader(aws.ToString(message.Body))}
	if _, err := w.s3.PutObject(ctx, input); err != nil {
		return false, err
	}
	fmt.Println(key)
	_, err = w.sqs.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: w.queue, ReceiptHandle: message.ReceiptHandle})
	return true, err
}
