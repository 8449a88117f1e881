import pytest

from pagelens.answering.intent import Intent, intent_of

QUESTIONS = {
    Intent.SUMMARY: [
        "Summarise this",
        "can you summarize section 3?",
        "What is this report about?",
        "key takeaways",
    ],
    Intent.EXPLANATION: [
        "How do I reset it?",
        "why did sales fall",
        "It won't start, what should I do?",
    ],
    Intent.YES_OR_NO: ["Is the watch waterproof?", "can I bring a dog"],
    Intent.FACT: [
        "How many people work there?",
        "net sales 2016",
        "Can you tell me the fee?",
        "Who wrote the summary?",
    ],
}


@pytest.mark.parametrize(("question", "intent"), [(q, i) for i in QUESTIONS for q in QUESTIONS[i]])
def test_intent(question, intent):
    assert intent_of(question) is intent
