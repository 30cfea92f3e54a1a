package importer

import (
	"context"
	"fmt"
	"sync"

	"github.com/cairn-operator/cairn/api/catalog"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/internal/listing"
	"github.com/cairn-operator/cairn/internal/services"
)

const (
	// maxResources bounds the models that one command holds.
	maxResources = 10_000
	readers      = 8
	// progressStep is the number of reads between two lines of progress.
	progressStep = 50
)

// target is a resource to read.
type target struct {
	awsType            *catalog.Type
	region, identifier string
	// name and namespace are those that the old owner suggests, and oldName is what it calls the resource.
	name, namespace, oldName string
	// listed is true if nobody asked for this very resource.
	listed bool
}

func (t target) String() string {
	if t.oldName != "" {
		return fmt.Sprintf("%s (%s %s)", t.oldName, t.awsType.Kind, t.identifier)
	}
	return t.awsType.Kind + " " + t.identifier
}

// reading is what AWS said of a target.
type reading struct {
	target
	resource cfn.LiveResource
	err      error
}

// list finds a kind's resources that may have these tags. With an error, it returns those of the pages before.
func list(ctx context.Context, aws *cfn.Session, t *catalog.Type, within, tags map[string]string) (targets []target, err error) {
	if parent := services.Of(t.Type).ListedWithin; parent != nil && len(within) == 0 {
		return listInEach(ctx, aws, t, parent, tags)
	}
	for pages := listing.Of(t, within); pages.More() && len(targets) <= maxResources; {
		page, err := pages.Next(ctx, aws)
		if err != nil {
			return targets, err
		}
		for _, resource := range page {
			if resource.MayHave(tags) {
				targets = append(targets, target{awsType: t, region: aws.Region(), identifier: resource.Identifier, listed: true})
			}
		}
	}
	return targets, nil
}

// listInEach lists a kind in each of its parents, and goes on past one that fails.
func listInEach(ctx context.Context, aws *cfn.Session, t *catalog.Type, parent *services.Parent, tags map[string]string) ([]target, error) {
	parentType, _ := catalog.ByType(parent.Type)
	parents, failure := list(ctx, aws, parentType, nil, nil)
	var targets []target
	for _, each := range parents {
		found, err := list(ctx, aws, t, map[string]string{parent.Property: each.identifier}, tags)
		if targets = append(targets, found...); failure == nil && cfn.ClassOf(err) != cfn.NotFound {
			failure = err
		}
	}
	return targets, failure
}

// readAll reads every target, and keeps their order. Reads that AWS throttled are tried again for as long as some get through.
func readAll(ctx context.Context, aws *cfn.Session, targets []target, progress func(done int)) []reading {
	readings := make([]reading, len(targets))
	waiting := make([]*reading, len(targets))
	for i, t := range targets {
		readings[i].target = t
		waiting[i] = &readings[i]
	}
	var mutex sync.Mutex
	done := 0
	for before := -1; done > before && len(waiting) > 0; {
		before = done
		queue := make(chan *reading, len(waiting))
		for _, r := range waiting {
			queue <- r
		}
		close(queue)
		waiting = nil
		read := func(r *reading) {
			r.resource, r.err = aws.In(r.region).ReadResource(ctx, r.awsType.Type, r.identifier)
			mutex.Lock()
			defer mutex.Unlock()
			if cfn.ClassOf(r.err) == cfn.Throttled {
				waiting = append(waiting, r)
			} else if done++; done%progressStep == 0 && ctx.Err() == nil {
				progress(done)
			}
		}
		var group sync.WaitGroup
		for range readers {
			group.Go(func() {
				for r := range queue {
					read(r)
				}
			})
		}
		group.Wait()
	}
	return readings
}

// explain says why AWS gave no answer, and what to do about it.
func explain(err error) string {
	switch cfn.ClassOf(err) {
	case cfn.NotFound:
		return "it does not exist in this AWS account and region"
	case cfn.Unsupported:
		return "AWS's Cloud Control API cannot read its type"
	case cfn.AccessDenied:
		return fmt.Sprintf("%v; your credentials need the rights that this command prints with --print-policy", err)
	case cfn.Throttled:
		return fmt.Sprintf("%v; try again with a lower --aws-qps", err)
	default:
		return err.Error()
	}
}
