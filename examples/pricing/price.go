// Package pricing asks for the price of a pod, and answers.
package pricing

import (
	"errors"

	corev1 "k8s.io/api/core/v1"

	"example.com/pricing/api"
)

// Request is the client's side.
func Request(pod *corev1.Pod) (*api.PriceRequest, error) {
	if pod == nil {
		return nil, errors.New("no pod to price")
	}
	return &api.PriceRequest{Pod: pod}, nil
}

// Price is the server's side.
func Price(request *api.PriceRequest) (int, error) {
	pod := request.GetPod()
	if pod == nil {
		return 0, errors.New("no pod to price")
	}
	return len(pod.Spec.Containers), nil
}
