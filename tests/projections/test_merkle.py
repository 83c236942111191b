import json
from base64 import b64decode
from hashlib import sha256

import pytest

from projections import merkle

LARGEST = 35
LEAVES = [merkle.leaf_hash(b"%d" % i) for i in range(LARGEST)]
NODES = merkle.nodes_of(LEAVES)
WRONG = sha256(b"wrong").digest()


def halves(leaves):
    k = 1
    while 2 * k < len(leaves):
        k *= 2
    return leaves[:k], leaves[k:]


# The three recursive definitions of RFC 6962, section 2.1, to hold the iterative code against.
def mth(leaves):
    if len(leaves) < 2:
        return leaves[0] if leaves else sha256().digest()
    return sha256(b"\x01" + b"".join(map(mth, halves(leaves)))).digest()


def path(m, leaves):
    if len(leaves) == 1:
        return []
    left, right = halves(leaves)
    return [*path(m, left), mth(right)] if m < len(left) else [*path(m - len(left), right), mth(left)]


def subproof(m, leaves, whole=True):
    if m == len(leaves):
        return [] if whole else [mth(leaves)]
    left, right = halves(leaves)
    if m <= len(left):
        return [*subproof(m, left, whole), mth(right)]
    return [*subproof(m - len(left), right, False), mth(left)]


ROOTS = [mth(LEAVES[:size]) for size in range(LARGEST + 1)]


def alterations(proof):
    for i in range(len(proof) + 1):
        yield [*proof[:i], WRONG, *proof[i:]]
    for i in range(len(proof)):
        yield [*proof[:i], *proof[i + 1 :]]
        yield [*proof[:i], WRONG, *proof[i + 1 :]]
        yield [*proof[: i + 1], *proof[i:]]
    for i in range(len(proof) - 1):
        yield [*proof[:i], proof[i + 1], proof[i], *proof[i + 2 :]]


def test_a_leaf_cannot_pass_for_a_node():
    assert merkle.leaf_hash(b"ab") == sha256(b"\x00ab").digest() != merkle.node_hash(b"a", b"b")


def test_every_small_tree_has_the_root_that_the_rfc_defines():
    assert [merkle.root(NODES, size) for size in range(LARGEST + 1)] == ROOTS


def test_a_frontier_resumed_at_any_size_gives_each_root_and_completed_subtree():
    for start in range(LARGEST):
        frontier = merkle.Frontier.of(NODES, start)
        assert frontier.root() == ROOTS[start]
        for size in range(start + 1, LARGEST + 1):
            widths = [2**level for level in range(7) if size % 2**level == 0]
            assert frontier.append(LEAVES[size - 1]) == [mth(LEAVES[size - w : size]) for w in widths]
            assert frontier.root() == ROOTS[size]


def test_every_inclusion_proof_is_the_rfcs_and_fails_when_altered():
    for size in range(1, LARGEST + 1):
        for index in range(size):
            proof, leaf, root = merkle.prove_inclusion(NODES, index, size), LEAVES[index], ROOTS[size]
            assert proof == path(index, LEAVES[:size])
            assert [i for i in range(-1, size + 1) if merkle.check_inclusion(proof, leaf, i, size, root)] == [
                index
            ]
            assert not merkle.check_inclusion(proof, WRONG, index, size, root)
            assert not merkle.check_inclusion(proof, leaf, index, size, WRONG)
            assert not any(merkle.check_inclusion(bad, leaf, index, size, root) for bad in alterations(proof))


def test_every_consistency_proof_is_the_rfcs_and_fails_when_altered():
    for size in range(1, LARGEST + 1):
        for old in range(1, size + 1):
            proof, root = merkle.prove_consistency(NODES, old, size), ROOTS[size]
            assert proof == subproof(old, LEAVES[:size])
            shown = [m for m in range(size + 1) if merkle.check_consistency(proof, m, ROOTS[m], size, root)]
            assert shown == [old]
            assert not merkle.check_consistency(proof, old, WRONG, size, root)
            assert not merkle.check_consistency(proof, old, ROOTS[old], size, WRONG)
            for bad in alterations(proof):
                assert not merkle.check_consistency(bad, old, ROOTS[old], size, root)


def test_bytes_cannot_be_moved_between_a_leaf_and_its_sibling():
    left, right = LEAVES[:2]
    assert not merkle.check_inclusion([right[1:]], left + right[:1], 0, 2, ROOTS[2])
    assert not merkle.check_consistency([right[1:]], 1, left + right[:1], 2, ROOTS[2])


@pytest.mark.parametrize(
    ("prove", "place"),
    [
        (merkle.prove_inclusion, -1),
        (merkle.prove_inclusion, 4),
        (merkle.prove_consistency, 0),
        (merkle.prove_consistency, 5),
    ],
)
def test_nothing_outside_the_tree_is_proved(prove, place):
    with pytest.raises(ValueError, match="a tree of 4 leaves"):
        prove(NODES, place, 4)


def published(data, kind):
    cases = [json.loads(line) for line in (data / f"tlog/rfc6962-{kind}.jsonl").read_text().splitlines()]
    assert len(cases) == 98
    for case in cases:
        hashes = {name: b64decode(case[name] or "") for name in case if name.startswith(("root", "leafHash"))}
        yield case | hashes, [b64decode(each or "") for each in case["proof"] or ()]


def test_the_published_inclusion_cases(data):
    for case, proof in published(data, "inclusion"):
        passed = merkle.check_inclusion(
            proof, case["leafHash"], case["leafIdx"], case["treeSize"], case["root"]
        )
        assert passed != case["wantErr"], case["desc"]


def test_the_published_consistency_cases(data):
    for case, proof in published(data, "consistency"):
        passed = merkle.check_consistency(proof, case["size1"], case["root1"], case["size2"], case["root2"])
        assert passed != case["wantErr"], case["desc"]
