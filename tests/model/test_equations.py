"""Each layer against the paper's equations, worked out with NumPy loops."""

import numpy as np
import pytest
import torch

from hf_medintake import MedIntakeConfig

WORDS = ["i", "took", "zzyzx", "advil", "é", "supercalifragilisticexpialidocious"]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def weights_of(module):
    return {name: tensor.double().numpy() for name, tensor in module.state_dict().items()}


def char_cnn(w, word, widths):
    """Equations 1 and 2."""
    letters = [0] * 9 + list(word.encode()[:20]) + [0] * 9
    features = []
    for index, width in enumerate(widths):
        kernel = w[f"filters.{index}.weight"].reshape(-1, width, w["embeddings.weight"].shape[1])
        responses = [
            sum(kernel[:, k] @ w["embeddings.weight"][letters[at + k]] for k in range(width))
            for at in range(len(letters) - width + 1)
        ]
        features.extend(np.max(responses, axis=0) + w[f"filters.{index}.bias"])
    return np.array(features)


def highway(w, v):
    """Equation 5."""
    t = sigmoid(w["gate.weight"] @ v + w["gate.bias"])
    return np.maximum(w["transform.weight"] @ v + w["transform.bias"], 0) * t + v * (1 - t)


def lstm(w, inputs):
    """Equation 3."""
    matrix = np.hstack([w["weight_hh_l0"], w["weight_ih_l0"]])
    h = c = np.zeros(w["weight_hh_l0"].shape[1])
    states = []
    for x in inputs:
        i, f, u, o = np.split(matrix @ np.r_[h, x] + w["bias_ih_l0"] + w["bias_hh_l0"], 4)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(u)
        h = sigmoid(o) * np.tanh(c)
        states.append(h)
    return np.array(states)


def word_vector(model, tokenizer, word):
    """Equation 6."""
    words = model.medintake.words
    vector = weights_of(words.embeddings)["weight"][tokenizer(word)["input_ids"][0]]
    if model.config.use_char_cnn:
        pooled = char_cnn(weights_of(words.char_cnn), word, model.config.char_filter_widths)
        vector = np.r_[highway(weights_of(words.highway), pooled), vector]
    if model.config.projection_size:
        vector = weights_of(words.projection)["weight"] @ vector
    return vector


@pytest.mark.parametrize(
    "switches", [{}, {"use_char_cnn": False}, {"use_attention": False}, {"projection_size": 5}]
)
def test_every_stage_follows_the_paper(build_model, tokenizer, switches):
    model = build_model(**switches)
    posts = model.medintake.posts
    vectors = [word_vector(model, tokenizer, word) for word in WORDS]
    forward = lstm(weights_of(posts.lstm.left_to_right), vectors)
    backward = lstm(weights_of(posts.lstm.right_to_left), vectors[::-1])[::-1]
    states = np.hstack([forward, backward])  # Equation 4
    post = np.r_[forward[-1], backward[0]]
    if model.config.use_attention:  # Equation 7
        w = weights_of(posts.attention)
        hidden = [np.tanh(w["perceptron.weight"] @ h + w["perceptron.bias"]) for h in states]
        attention = softmax(np.array([h @ w["domain.weight"][0] for h in hidden]))
        post = attention @ states
    head = weights_of(model.classifier)
    probabilities = softmax(head["weight"] @ post + head["bias"])  # Equation 8

    inputs = tokenizer(" ".join(WORDS), return_tensors="pt")
    first_tokens = [inputs.word_to_tokens(word).start for word in range(len(WORDS))]
    with torch.no_grad():
        encoded = model.medintake(**inputs, output_attentions=model.config.use_attention)
        classified = model(**inputs, labels=torch.tensor([1]))
    np.testing.assert_allclose(encoded.last_hidden_state[0, first_tokens], states, atol=1e-5)
    if model.config.use_attention:
        np.testing.assert_allclose(encoded.attentions[0][0, first_tokens], attention, atol=1e-5)
    np.testing.assert_allclose(encoded.pooler_output[0], post, atol=1e-5)
    np.testing.assert_allclose(classified.logits.softmax(-1)[0], probabilities, atol=1e-5)
    assert classified.loss == pytest.approx(-np.log(probabilities[1]), abs=1e-5)  # Equation 9


def test_defaults_are_the_papers_sizes():
    config = MedIntakeConfig()
    assert (config.word_embedding_size, config.char_embedding_size) == (400, 15)
    assert config.char_filter_widths == [1, 2, 3, 4]
    assert config.char_filter_counts == [15, 30, 45, 60]
    assert (config.hidden_size, config.dropout, config.projection_size) == (300, 0.3, None)
    assert config.label2id == {"intake": 0, "possible_intake": 1, "non_intake": 2}
