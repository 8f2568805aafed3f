import './query.css';
import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { AddCheckAction } from '../../actions/add-check-action.js';
import { NO_STATE, useLedger } from '../../data/use-ledger.js';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { Loaded } from '../../ui/loaded.js';
import { QueryForm } from './query-form.js';
import { QueryResult } from './query-result.js';
import { queryOf, questionIn, questionLink, type Question } from './question.js';
import { Reference } from './reference.js';
import { ShareLink } from './share-link.js';
import { useAnswer } from './use-answer.js';

/** The URL holds the question that was last run, and the form holds the next. */
export function QueryView(): ReactNode {
  const [, navigate] = useLocation();
  const asked = questionIn(useView().query);
  const link = questionLink(asked);
  const [edit, setEdit] = useState({ link, draft: asked });
  if (edit.link !== link) setEdit({ link, draft: asked });
  const { draft } = edit;
  const [runs, setRuns] = useState(0);

  const schema = useLedger([NO_STATE, 'tables'], (client) => client.query.tables(), { fixed: true });
  const query = queryOf(asked);
  const { cancel, renew, ...asking } = useAnswer(query);
  const change = (changes: Partial<Question>): void =>
    setEdit((last) => ({ ...last, draft: { ...last.draft, ...changes } }));
  const run = (question: Question): void => {
    change(question);
    setRuns(runs + 1);
    renew(queryOf(question));
    navigate(questionLink(question), { replace: questionLink(question) === link });
  };

  return (
    <>
      <title>Query · tfledger</title>
      <div className="bar">
        <h1>Query</h1>
        <span className="push" />
        {draft.sql.trim() !== '' && (
          <>
            <ShareLink key={questionLink(draft)} link={questionLink(draft)} />
            <AddCheckAction label="Save as a check" sql={draft.sql} scope={draft.scope} />
          </>
        )}
      </div>
      <div className="query-page">
        <div className="pane">
          <QueryForm
            draft={draft}
            tables={schema.data?.tables}
            isRunning={asking.isRunning}
            onChange={change}
            onRun={() => run(draft)}
            onCancel={cancel}
          />
          {asked.sql.trim() === '' ? (
            <Empty title="Ask every state at once">
              Write one SELECT in SQLite's dialect, or choose an example.
            </Empty>
          ) : (
            <QueryResult key={`${runs} ${link}`} query={query} asking={asking} />
          )}
        </div>
        <div className="query-reference scroll padded stack" role="group" aria-label="Reference" tabIndex={0}>
          <Loaded query={schema}>
            {(loaded) => <Reference schema={loaded} onExample={(sql) => run({ ...draft, sql })} />}
          </Loaded>
        </div>
      </div>
    </>
  );
}
