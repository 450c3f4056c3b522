package docker

import (
	"context"

	"github.com/tev/tev/runtime/sandbox"
)

// An order is a container that is on its way, or has arrived.
type order struct {
	done     chan struct{}
	instance *instance
	err      error
}

// take returns a container that no one has had.
func (b *backend) take(ctx context.Context, s shape) (*instance, error) {
	for tries := b.options.Pool; ; tries-- {
		o, err := b.next(s)
		if err != nil {
			return nil, err
		}
		select {
		case <-o.done:
			// What befell it while it waited says nothing of the engine now.
			if tries > 0 && (o.err != nil || o.instance.life.Err() != nil) {
				continue
			}
		default:
		}
		select {
		case <-o.done:
			return o.instance, o.err
		case <-ctx.Done():
			go o.cancel()
			return nil, ctx.Err()
		}
	}
}

func (o *order) cancel() {
	if <-o.done; o.err == nil {
		_ = o.instance.Close()
	}
}

func (b *backend) next(s shape) (*order, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.life.Err() != nil {
		return nil, sandbox.ErrClosed
	}
	b.stock(s, 1)
	o := b.pools[s][0]
	b.pools[s] = b.pools[s][1:]
	return o, nil
}

func (b *backend) refill(s shape) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.life.Err() == nil {
		b.stock(s, b.options.Pool)
	}
}

// stock orders containers until the shape's pool has size of them. Hold b.mu.
func (b *backend) stock(s shape, size int) {
	for len(b.pools[s]) < size {
		o := &order{done: make(chan struct{})}
		b.pools[s] = append(b.pools[s], o)
		// Taking turns in order means that the next one taken is the first ready.
		before, begun := b.lastBegun, make(chan struct{})
		b.lastBegun = begun
		b.work.Go(func() {
			defer close(o.done)
			if before != nil {
				<-before
			}
			o.err = b.starts.Acquire(b.life, 1)
			close(begun)
			if o.err == nil {
				o.instance, o.err = b.launch(s)
				b.starts.Release(1)
			}
		})
	}
}
