import "./forms.css";
import "./lab.css";
